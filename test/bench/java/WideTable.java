import static org.apache.paimon.data.BinaryString.fromString;

import java.util.List;
import java.util.SplittableRandom;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;

/** 500 columns that hardly compress, in several row groups of the default size. */
final class WideTable {
    static final String NAME = "wide";
    private static final int COLUMNS = 500;
    private static final int ROWS = 100_000;

    /** Returns the number of records written. */
    static long build(Warehouse warehouse) throws Exception {
        List<DataType> types = List.of(DataTypes.BIGINT(), DataTypes.STRING());
        Schema.Builder schema = Schema.newBuilder();
        for (int i = 0; i < COLUMNS; i++) {
            schema.column("c" + i, types.get(i % 2));
        }
        FileStoreTable table = warehouse.create(NAME, schema);
        var random = new SplittableRandom(1);
        Rows.commit(table.newBatchWriteBuilder(), write -> {
            for (int n = 0; n < ROWS; n++) {
                GenericRow row = new GenericRow(COLUMNS);
                for (int i = 0; i < COLUMNS; i += 2) {
                    row.setField(i, random.nextLong());
                    row.setField(i + 1, fromString(Long.toHexString(random.nextLong())));
                }
                write.write(row);
            }
        });
        return ROWS;
    }

    static long count(Warehouse warehouse) throws Exception {
        long[] count = {0};
        Rows.forEach(Rows.select(warehouse.table(NAME), "c0"), row -> count[0]++);
        return count[0];
    }
}

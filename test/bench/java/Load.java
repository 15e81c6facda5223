import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.table.FileStoreTable;

/** The load race. Java's counterpart of a heap table is rows in memory, in its own binary form. */
final class Load {
    private static final List<BinaryRow> rows = new ArrayList<>();

    static void prepare(Warehouse warehouse) throws Exception {
        if (rows.isEmpty()) {
            FileStoreTable lineitem = warehouse.table("lineitem");
            var serializer = new InternalRowSerializer(lineitem.rowType());
            Rows.forEach(
                    lineitem.newReadBuilder(), row -> rows.add(serializer.toBinaryRow(row).copy()));
        }
    }

    /** Returns the rows written. */
    static long run(Warehouse warehouse) throws Exception {
        Rows.commit(warehouse.table("target").newBatchWriteBuilder(), write -> {
            for (BinaryRow row : rows) {
                write.write(row);
            }
        });
        return rows.size();
    }
}

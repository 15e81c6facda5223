import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypes.BIGINT;
import static org.apache.paimon.types.DataTypes.DECIMAL;
import static org.apache.paimon.types.DataTypes.INT;
import static org.apache.paimon.types.DataTypes.STRING;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;

/**
 * The orders as Paimon recommends them for CDC: dynamic buckets, deletion vectors and a lookup
 * changelog. Two plain tables beside it hold what the races are to change.
 */
final class CdcTable {
    static final String NAME = "cdc";
    static final int HOT_TENANT = 1;

    private static final int HOT_KEYS = 4_000_000;
    private static final List<String> STATUSES =
            List.of("new", "paid", "shipped", "delivered", "returned");

    private final SplittableRandom random = new SplittableRandom(1);

    /** Returns the number of records written. */
    static long build(Warehouse warehouse) throws Exception {
        CdcTable recipe = new CdcTable();
        FileStoreTable cdc = warehouse.create(NAME,
                columns()
                        .primaryKey("tenant", "id")
                        .partitionKeys("tenant")
                        .option("deletion-vectors.enabled", "true")
                        .option("changelog-producer", "lookup"));
        KeyChanges.commit(cdc, sink -> {
            for (long id = 0; id < HOT_KEYS; id++) {
                sink.accept(recipe.order(HOT_TENANT, id));
            }
            for (long id = 0; id < 1_000; id++) {
                sink.accept(recipe.order(2, id));
            }
        });
        for (int update = 0; update < 3; update++) {
            KeyChanges.commit(cdc, recipe::changeATenth);
        }

        Rows.commit(warehouse.create("changes", columns()).newBatchWriteBuilder(),
                write -> recipe.changeATenth(write::write));
        var erasures = warehouse.create("erasures", Schema.newBuilder().column("id", BIGINT()));
        Rows.commit(erasures.newBatchWriteBuilder(), write -> {
            for (long id : recipe.random.longs(0, HOT_KEYS).distinct().limit(100_000).toArray()) {
                write.write(GenericRow.of(id));
            }
        });
        return cdc.latestSnapshot().orElseThrow().totalRecordCount();
    }

    private static Schema.Builder columns() {
        return Schema.newBuilder()
                .column("tenant", INT())
                .column("id", BIGINT())
                .column("customer", BIGINT())
                .column("price", DECIMAL(15, 2))
                .column("status", STRING())
                .column("note", STRING());
    }

    /** The keys come in no order. */
    private void changeATenth(Rows.Action<InternalRow> sink) throws Exception {
        List<Long> ids = new ArrayList<>();
        for (long id = 0; id < HOT_KEYS; id++) {
            if (random.nextInt(10) == 0) {
                ids.add(id);
            }
        }
        Collections.shuffle(ids, new Random(random.nextLong()));
        for (long id : ids) {
            sink.accept(order(HOT_TENANT, id));
        }
    }

    private GenericRow order(int tenant, long id) {
        HexFormat hex = HexFormat.of();
        return GenericRow.of(tenant, id, random.nextLong(1_000_000),
                Decimal.fromUnscaledLong(random.nextLong(100, 100_000), 15, 2),
                fromString(STATUSES.get(random.nextInt(STATUSES.size()))),
                fromString(
                        hex.toHexDigits(random.nextLong()) + hex.toHexDigits(random.nextLong())));
    }
}

import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypes.BIGINT;
import static org.apache.paimon.types.DataTypes.DATE;
import static org.apache.paimon.types.DataTypes.DECIMAL;
import static org.apache.paimon.types.DataTypes.DOUBLE;
import static org.apache.paimon.types.DataTypes.INT;
import static org.apache.paimon.types.DataTypes.STRING;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.types.DataType;

/** Writes the benchmark's tables, with the same rows every time. */
final class Tables {
    private static final DataType MONEY = DECIMAL(15, 2);
    private static final List<String> STATUSES =
            List.of("new", "paid", "shipped", "delivered", "returned");
    private static final Map<String, String> DELETABLE = Map.of("row-tracking.enabled", "true",
            "data-evolution.enabled", "true", "deletion-vectors.enabled", "true");

    private final SplittableRandom random = new SplittableRandom(1);
    private final Warehouse warehouse;
    private final String name;
    private FileStoreTable table;

    private Tables(Warehouse warehouse, String name) {
        this.warehouse = warehouse;
        this.name = name;
    }

    /** Returns the number of records written. */
    static long build(Warehouse warehouse, String name) throws Exception {
        Tables tables = new Tables(warehouse, name);
        Map<String, Rows.Action<Tables>> recipes =
                Map.of("lineitem", Tables::lineitem, "orders", Tables::orders, "docs", Tables::docs,
                        "events", Tables::events, "flips", Tables::flips);
        recipes.get(name).accept(tables);
        return tables.table.latestSnapshot().orElseThrow().totalRecordCount();
    }

    private void create(Schema.Builder schema) throws Exception {
        table = warehouse.create(name, schema);
    }

    private void commit(Rows.Action<BatchTableWrite> fill) throws Exception {
        Rows.commit(table.newBatchWriteBuilder(), fill);
    }

    private String randomHex() {
        HexFormat hex = HexFormat.of();
        return hex.toHexDigits(random.nextLong()) + hex.toHexDigits(random.nextLong());
    }

    private Decimal randomPrice() {
        return Decimal.fromUnscaledLong(random.nextLong(100, 100_000), 15, 2);
    }

    /** TPC-H's table, from the lineitem.tbl in the warehouse's folder. */
    private void lineitem() throws Exception {
        create(Schema.newBuilder()
                        .column("l_orderkey", BIGINT())
                        .column("l_partkey", BIGINT())
                        .column("l_suppkey", BIGINT())
                        .column("l_linenumber", INT())
                        .column("l_quantity", MONEY)
                        .column("l_extendedprice", MONEY)
                        .column("l_discount", MONEY)
                        .column("l_tax", MONEY)
                        .column("l_returnflag", STRING())
                        .column("l_linestatus", STRING())
                        .column("l_shipdate", DATE())
                        .column("l_commitdate", DATE())
                        .column("l_receiptdate", DATE())
                        .column("l_shipinstruct", STRING())
                        .column("l_shipmode", STRING())
                        .column("l_comment", STRING()));
        List<DataType> types = table.rowType().getFieldTypes();
        commit(write -> {
            try (var lines = Files.newBufferedReader(warehouse.folder.resolve("lineitem.tbl"))) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    String[] texts = line.split("\\|");
                    GenericRow row = new GenericRow(types.size());
                    for (int i = 0; i < types.size(); i++) {
                        row.setField(i, parse(texts[i], types.get(i)));
                    }
                    write.write(row);
                }
            }
        });
    }

    private static Object parse(String text, DataType type) {
        switch (type.getTypeRoot()) {
            case BIGINT:
                return Long.valueOf(text);
            case INTEGER:
                return Integer.valueOf(text);
            case DECIMAL:
                return Decimal.fromBigDecimal(new BigDecimal(text), 15, 2);
            case DATE:
                return (int) LocalDate.parse(text).toEpochDay();
            default:
                return fromString(text);
        }
    }

    /** One hot tenant and one small one. Three commits each update a tenth of the hot one. */
    private void orders() throws Exception {
        int hotKeys = 4_000_000;
        create(Schema.newBuilder()
                        .column("tenant", INT())
                        .column("id", BIGINT())
                        .column("customer", BIGINT())
                        .column("price", MONEY)
                        .column("status", STRING())
                        .column("note", STRING())
                        .primaryKey("tenant", "id")
                        .partitionKeys("tenant")
                        .option("bucket", "2")
                        .option("write-only", "true"));
        commit(write -> {
            for (long id = 0; id < hotKeys; id++) {
                write.write(order(1, id));
            }
            for (long id = 0; id < 1_000; id++) {
                write.write(order(2, id));
            }
        });
        for (int update = 0; update < 3; update++) {
            commit(write -> {
                for (long id = 0; id < hotKeys; id++) {
                    if (random.nextInt(10) == 0) {
                        write.write(order(1, id));
                    }
                }
            });
        }
    }

    private GenericRow order(int tenant, long id) {
        String status = STATUSES.get(random.nextInt(STATUSES.size()));
        return GenericRow.of(tenant, id, random.nextLong(1_000_000), randomPrice(),
                fromString(status), fromString(randomHex()));
    }

    /** Ten days of a million URLs, and a list of 100,000 of them to take down. */
    private void docs() throws Exception {
        int rows = 10_000_000;
        create(Schema.newBuilder()
                        .column("day", STRING())
                        .column("id", BIGINT())
                        .column("url", STRING())
                        .column("score", DOUBLE())
                        .partitionKeys("day")
                        .options(DELETABLE));
        var takenDown = new BitSet(rows);
        random.ints(0, rows).distinct().limit(100_000).forEach(takenDown::set);
        List<String> takedowns = new ArrayList<>();
        commit(write -> {
            for (int id = 0; id < rows; id++) {
                String day = LocalDate.of(2024, 1, 1 + id / (rows / 10)).toString();
                String url = "https://example.com/docs/" + randomHex();
                if (takenDown.get(id)) {
                    takedowns.add(url);
                }
                write.write(GenericRow.of(
                        fromString(day), (long) id, fromString(url), random.nextDouble()));
            }
        });
        Collections.shuffle(takedowns, new Random(1));
        Files.write(warehouse.takedownsFile(), takedowns);
    }

    /** 20,000 partitions of one row: 2,000 days by 10 regions, from 40 commits. */
    private void events() throws Exception {
        create(Schema.newBuilder()
                        .column("day", STRING())
                        .column("region", STRING())
                        .column("price", MONEY)
                        .partitionKeys("day", "region")
                        .option("write-only", "true"));
        for (int batch = 0; batch < 40; batch++) {
            LocalDate firstDay = LocalDate.of(2015, 1, 1).plusDays(batch * 50L);
            commit(write -> {
                for (int i = 0; i < 500; i++) {
                    write.write(GenericRow.of(fromString(firstDay.plusDays(i / 10).toString()),
                            fromString("r" + i % 10), randomPrice()));
                }
            });
        }
    }

    /** 100 million coin flips. A random half is the worst case for a compressed bitmap. */
    private void flips() throws Exception {
        create(Schema.newBuilder().column("id", BIGINT()).column("side", INT()).options(DELETABLE));
        commit(write -> {
            for (long id = 0; id < 100_000_000; id++) {
                write.write(GenericRow.of(id, random.nextInt(2)));
            }
        });
    }
}

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.system.RowTrackingTable;
import org.apache.paimon.types.RowType;

/** Reads of tables and system tables. */
final class Reads {
    /** Filters prune as they would for an engine, so wrong statistics or buckets lose rows. */
    static List<Object> read(Request request) throws Exception {
        Table table = request.anyTable();
        boolean skipsOthers = request.get("skip_others").asBoolean();
        RowType type =
                skipsOthers ? table.rowType().project(request.texts("columns")) : table.rowType();
        List<Predicate> filters = new ArrayList<>();
        request.get("where").fields().forEachRemaining(
                item -> filters.add(equality(type, item.getKey(), item.getValue())));
        ReadBuilder builder = table.newReadBuilder();
        if (skipsOthers) {
            builder.withReadType(type);
        }
        if (!filters.isEmpty()) {
            builder.withFilter(filters);
        }

        List<Object> rows = new ArrayList<>();
        scan(builder, row -> {
            if (filters.stream().allMatch(filter -> filter.test(row))) {
                rows.add(project(row, type,
                        request.has("columns") ? request.texts("columns") : type.getFieldNames()));
            }
        });
        return rows;
    }

    static List<Object> stream(Request request) throws Exception {
        FileStoreTable table = request.table();
        RowType type = table.rowType();
        long latest = table.snapshotManager().latestSnapshotId();
        ReadBuilder builder = table.newReadBuilder();
        var scan = builder.newStreamScan();
        List<Object> rows = new ArrayList<>();
        do {
            builder.newRead().createReader(scan.plan()).forEachRemaining(row -> {
                List<Object> values = project(row, type, type.getFieldNames());
                values.add(0, row.getRowKind().shortString());
                rows.add(values);
            });
        } while (scan.checkpoint() <= latest);
        return rows;
    }

    /** The scan's splits, up to the latest snapshot. */
    static List<Split> catchUp(StreamTableScan scan, FileStoreTable table) {
        Long latest = table.snapshotManager().latestSnapshotId();
        List<Split> splits = new ArrayList<>();
        while (latest != null && (scan.checkpoint() == null || scan.checkpoint() <= latest)) {
            splits.addAll(scan.plan().splits());
        }
        return splits;
    }

    /** Projects after reading, because _SEQUENCE_NUMBER depends on the columns that are read. */
    private static List<Object> project(InternalRow row, RowType type, List<String> columns) {
        List<Object> values = new ArrayList<>();
        for (String column : columns) {
            int position = position(type, column);
            values.add(Values.print(Values.field(row, type, position), type.getTypeAt(position)));
        }
        return values;
    }

    private static Predicate equality(RowType type, String column, JsonNode value) {
        PredicateBuilder predicates = new PredicateBuilder(type);
        int position = position(type, column);
        Object literal = Values.parse(value, type.getTypeAt(position));
        return literal == null ? predicates.isNull(position) : predicates.equal(position, literal);
    }

    static int position(RowType type, String column) {
        int position = type.getFieldIndex(column);
        if (position < 0) {
            throw new IllegalArgumentException("no column " + column + " in " + type);
        }
        return position;
    }

    static void scan(ReadBuilder builder, Consumer<InternalRow> visitor) throws Exception {
        builder.newRead().createReader(builder.newScan().plan()).forEachRemaining(visitor);
    }

    /** One column of every live row, by row id. */
    static Map<Long, Object> byRowId(FileStoreTable table, String column) throws Exception {
        Table tracked = new RowTrackingTable(table);
        RowType type = tracked.rowType().project(List.of(column, "_ROW_ID"));
        Map<Long, Object> values = new HashMap<>();
        scan(tracked.newReadBuilder().withReadType(type),
                row -> values.put(row.getLong(1), Values.field(row, type, 0)));
        return values;
    }
}

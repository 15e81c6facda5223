import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.bucket.BucketFunction;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.query.LocalTableQuery;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.IncrementalSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.types.RowType;

/** Finds rows by key as Flink's lookup join does, in its PrimaryKeyPartialLookupTable. */
final class PointLookups implements AutoCloseable {
    private static final Map<String, PointLookups> open = new HashMap<>();

    private final FileStoreTable table;
    private final IOManager spill = Writes.spillSpace();
    private final LocalTableQuery query;
    private final StreamTableScan scan;
    private final Map<Bucket, Integer> totalBuckets = new HashMap<>();

    private PointLookups(FileStoreTable table) {
        this.table = table;
        query = table.newLocalTableQuery().withIOManager(spill);
        scan = table.copy(Map.of("stream-scan-mode", "file-monitor")).newStreamScan();
    }

    static Object fresh(Request request) throws Exception {
        try (PointLookups lookups = new PointLookups(request.table())) {
            return lookups.find(request);
        }
    }

    /**
     * Follows the files of each snapshot since the last request, but reopens after an overwrite.
     */
    static Object refreshed(Request request) throws Exception {
        FileStoreTable table = request.table();
        if (open.containsKey(request.tableKey()) && open.get(request.tableKey()).isOverwritten()) {
            open.remove(request.tableKey()).close();
        }
        return open.computeIfAbsent(request.tableKey(), key -> new PointLookups(table))
                .find(request);
    }

    private boolean isOverwritten() {
        for (Long id = scan.checkpoint(); id != null && table.snapshotManager().snapshotExists(id);
                id++) {
            if (table.snapshot(id).commitKind() == Snapshot.CommitKind.OVERWRITE) {
                return true;
            }
        }
        return false;
    }

    private List<Object> find(Request request) throws Exception {
        for (Split split : Reads.catchUp(scan, table)) {
            if (split instanceof DataSplit files) {
                refresh(new Bucket(files.partition(), files.bucket()), files.totalBuckets(),
                        List.of(), files.dataFiles());
            } else {
                IncrementalSplit change = (IncrementalSplit) split;
                refresh(new Bucket(change.partition(), change.bucket()), change.totalBuckets(),
                        change.beforeFiles(), change.afterFiles());
            }
        }
        RowType keyType = table.rowType().project(table.primaryKeys());
        List<Object> rows = new ArrayList<>();
        for (JsonNode key : request.get("keys")) {
            lookUp(Values.parseRow(key, keyType), keyType, rows);
        }
        return rows;
    }

    private void refresh(
            Bucket bucket, int total, List<DataFileMeta> before, List<DataFileMeta> after) {
        if (bucket.number() >= 0) {
            query.refreshFiles(bucket.partition(), bucket.number(), before, after);
            totalBuckets.put(bucket, total);
        }
    }

    /** Where no function gives the key's bucket, each is asked. */
    private void lookUp(InternalRow key, RowType keyType, List<Object> rows) throws Exception {
        TableSchema schema = table.schema();
        BinaryRow partition = table.primaryKeys().containsAll(table.partitionKeys())
                ? project(key, keyType, table.partitionKeys())
                : null;
        BinaryRow trimmed = project(key, keyType, schema.trimmedPrimaryKeys());
        BinaryRow bucketKey = project(key, keyType, schema.bucketKeys());
        BucketFunction function =
                BucketFunction.create(table.coreOptions(), schema.logicalBucketKeyType());
        for (Bucket bucket : totalBuckets.keySet()) {
            int total = totalBuckets.get(bucket);
            if ((partition == null || partition.equals(bucket.partition()))
                    && (total < 0 || function.bucket(bucketKey, total) == bucket.number())) {
                InternalRow row = query.lookup(bucket.partition(), bucket.number(), trimmed);
                if (row != null) {
                    rows.add(Values.printRow(row, table.rowType()));
                }
            }
        }
    }

    private static BinaryRow project(InternalRow row, RowType type, List<String> fields) {
        return CodeGenUtils.newProjection(type, fields).apply(row);
    }

    @Override
    public void close() throws Exception {
        query.close();
        spill.close();
    }
}

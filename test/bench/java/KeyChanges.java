import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.types.RowKind;

/**
 * The races on cdc. Java's counterpart of a heap table is rows in memory, in its own binary form.
 */
final class KeyChanges {
    private static final Map<Long, BinaryRow> changes = new LinkedHashMap<>();
    private static final Set<Long> erasures = new HashSet<>();

    static void prepare(Warehouse warehouse) throws Exception {
        if (changes.isEmpty()) {
            FileStoreTable table = warehouse.table("changes");
            var serializer = new InternalRowSerializer(table.rowType());
            Rows.forEach(table.newReadBuilder(),
                    row -> changes.put(row.getLong(1), serializer.toBinaryRow(row).copy()));
            Rows.forEach(warehouse.table("erasures").newReadBuilder(),
                    row -> erasures.add(row.getLong(0)));
        }
    }

    /** As Flink's DynamicBucketSink with one task. A batch's commit waits for its compaction. */
    static void commit(FileStoreTable table, Rows.Action<Rows.Action<InternalRow>> fill)
            throws Exception {
        var options = table.coreOptions();
        var keys = new RowPartitionKeyExtractor(table.schema());
        var assigner = new HashBucketAssigner(table.snapshotManager(), "bench",
                table.store().newIndexFileHandler(), 1, 1, 0, options.dynamicBucketTargetRowNum(),
                options.dynamicBucketMaxBuckets());
        Rows.commit(table.newBatchWriteBuilder(), write -> fill.accept(row -> {
            int hash = keys.trimmedPrimaryKey(row).hashCode();
            write.write(row, assigner.assign(keys.partition(row), hash));
        }));
    }

    /** Returns the rows written. */
    static long upsert(Warehouse warehouse) throws Exception {
        commit(warehouse.table(CdcTable.NAME), sink -> {
            for (BinaryRow row : changes.values()) {
                sink.accept(row);
            }
        });
        return changes.size();
    }

    /** Returns the rows deleted. The scan reads only the ids, since the lookup finds the rest. */
    static long deleteKeys(Warehouse warehouse) throws Exception {
        FileStoreTable cdc = warehouse.table(CdcTable.NAME);
        var read = Rows.select(cdc, "id").withPartitionFilter(
                Map.of("tenant", String.valueOf(CdcTable.HOT_TENANT)));
        long[] deleted = {0};
        commit(cdc, sink -> Rows.forEach(read, row -> {
            if (erasures.contains(row.getLong(0))) {
                sink.accept(GenericRow.ofKind(RowKind.DELETE, CdcTable.HOT_TENANT, row.getLong(0),
                        null, null, null, null));
                deleted[0]++;
            }
        }));
        return deleted[0];
    }

    /** Equal for equal records in any order. */
    private static final class Digest {
        private final InternalRowSerializer serializer;
        private long count;
        private long hashSum;

        Digest(FileStoreTable table) {
            serializer = new InternalRowSerializer(table.rowType());
        }

        void add(RowKind kind, InternalRow row) {
            BinaryRow binary = serializer.toBinaryRow(row).copy();
            binary.setRowKind(kind);
            count++;
            hashSum += binary.hashCode();
        }

        void require(Digest expected, String what) {
            if (count != expected.count || hashSum != expected.hashSum) {
                throw new AssertionError(String.format(
                        "%s has other records: %d in place of %d", what, count, expected.count));
            }
        }
    }

    /** Checks the rows and the changelog, and returns how many keys should have changed. */
    static long confirm(Warehouse before, Warehouse after, boolean deletes) throws Exception {
        FileStoreTable old = before.table(CdcTable.NAME);
        Digest expectedRows = new Digest(old);
        Digest expectedLog = new Digest(old);
        prepare(before);
        Rows.forEach(old.newReadBuilder(), row -> {
            long id = row.getLong(1);
            if (row.getInt(0) != CdcTable.HOT_TENANT
                    || !(deletes ? erasures : changes.keySet()).contains(id)) {
                expectedRows.add(RowKind.INSERT, row);
            } else if (deletes) {
                expectedLog.add(RowKind.DELETE, row);
            } else {
                expectedLog.add(RowKind.UPDATE_BEFORE, row);
                expectedLog.add(RowKind.UPDATE_AFTER, changes.get(id));
                expectedRows.add(RowKind.INSERT, changes.get(id));
            }
        });

        FileStoreTable changed = after.table(CdcTable.NAME);
        Digest rows = new Digest(changed);
        Rows.forEach(changed.newReadBuilder(), row -> rows.add(RowKind.INSERT, row));
        rows.require(expectedRows, "the table");

        long next = old.latestSnapshot().orElseThrow().id() + 1;
        var read = changed.copy(Map.of("scan.snapshot-id", String.valueOf(next))).newReadBuilder();
        var stream = read.newStreamScan();
        Digest log = new Digest(changed);
        while (stream.checkpoint() == null
                || stream.checkpoint() <= changed.latestSnapshot().orElseThrow().id()) {
            for (var split : stream.plan().splits()) {
                Rows.forEach(read, split, row -> log.add(row.getRowKind(), row));
            }
        }
        log.require(expectedLog, "the changelog");
        return deletes ? erasures.size() : changes.size();
    }
}

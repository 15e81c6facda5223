import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.system.RowTrackingTable;

/** The changes of races.py: what Paimon's Flink actions do to a table, without Flink. */
final class Changes {
    static final int HOT_TENANT = 1;
    static final int NEW_BUCKETS = 8;
    static final LocalDate FIRST_DAY_KEPT = LocalDate.of(2017, 10, 1).minusDays(4);

    /** Returns the rows deleted. Each file of docs is its own anchor, and has no vector yet. */
    static long delete(Warehouse warehouse) throws Exception {
        FileStoreTable docs = warehouse.table("docs");
        Snapshot base = docs.latestSnapshot().orElseThrow();
        Set<BinaryString> takedowns = new HashSet<>(warehouse.takedowns);
        var read = Rows.select(new RowTrackingTable(docs), "url", "_ROW_ID");

        Map<BinaryRow, Map<String, DeletionVector>> partitions = new HashMap<>();
        long[] deleted = {0};
        for (Split split : read.newScan().plan().splits()) {
            DataSplit files = (DataSplit) split;
            TreeMap<Long, DataFileMeta> anchors = new TreeMap<>();
            files.dataFiles().forEach(file -> anchors.put(file.firstRowId(), file));
            var vectors = partitions.computeIfAbsent(files.partition(), key -> new HashMap<>());
            Rows.forEach(read, split, row -> {
                if (takedowns.contains(row.getString(0))) {
                    DataFileMeta anchor = anchors.floorEntry(row.getLong(1)).getValue();
                    vectors.computeIfAbsent(anchor.fileName(), key -> new BitmapDeletionVector())
                            .delete(row.getLong(1) - anchor.firstRowId());
                    deleted[0]++;
                }
            });
        }

        List<CommitMessage> messages = new ArrayList<>();
        partitions.forEach(
                (partition, vectors) -> messages.add(writeVectors(docs, base, partition, vectors)));
        try (var commit = docs.newBatchWriteBuilder().newCommit()) {
            commit.commit(messages);
        }
        return deleted[0];
    }

    private static CommitMessage writeVectors(FileStoreTable table, Snapshot base,
            BinaryRow partition, Map<String, DeletionVector> vectors) {
        var maintainer = BaseAppendDeleteFileMaintainer.forUnawareAppend(
                table.store().newIndexFileHandler(), base, partition);
        vectors.forEach(maintainer::notifyNewDeletionVector);
        var indexFiles = maintainer.persist().stream().map(IndexManifestEntry::indexFile).toList();
        return new CommitMessageImpl(partition, 0, null, DataIncrement.indexIncrement(indexFiles),
                CompactIncrement.emptyIncrement());
    }

    static FileStoreTable withBuckets(FileStoreTable table, int buckets) {
        Map<String, String> options = new HashMap<>(table.options());
        options.put("bucket", String.valueOf(buckets));
        return table.copy(table.schema().copy(options));
    }

    /** Returns the rows rewritten. */
    static long rescale(Warehouse warehouse) throws Exception {
        FileStoreTable orders = warehouse.table("orders");
        Map<String, String> partition = Map.of("tenant", String.valueOf(HOT_TENANT));
        var read = orders.newReadBuilder().withPartitionFilter(partition);
        var overwrite =
                withBuckets(orders, NEW_BUCKETS).newBatchWriteBuilder().withOverwrite(partition);
        long[] rewritten = {0};
        Rows.commit(overwrite, write -> Rows.forEach(read, row -> {
            write.write(row);
            rewritten[0]++;
        }));
        return rewritten[0];
    }

    /** Returns the partitions dropped. */
    static long expire(Warehouse warehouse) throws Exception {
        // Paimon reads the clock itself, so the lifetime reaches back into the last day to go.
        Duration lifetime =
                Duration.between(FIRST_DAY_KEPT.atStartOfDay().minusHours(12), LocalDateTime.now());
        Map<String, String> options = new HashMap<>();
        options.put("partition.expiration-time", lifetime.toSeconds() + " s");
        options.put("partition.expiration-check-interval", "0 s");
        options.put("partition.expiration-max-num", "20000");
        FileStoreTable events = warehouse.table("events").copy(options);
        return events.store().newPartitionExpire("bench", events).expire(Long.MAX_VALUE).size();
    }
}

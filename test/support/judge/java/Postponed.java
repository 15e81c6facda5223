import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.postpone.BucketFiles;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PostponeUtils;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.SinkRecord;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;

/** Folds pending files into real buckets, as Flink's CompactAction does. */
final class Postponed {
    /** The prepared change, and the options under which it is to be committed. */
    static Object fold(Request request) throws Exception {
        FileStoreTable table = request.table();
        long base = table.snapshotManager().latestSnapshotId();
        Map<BinaryRow, List<DataSplit>> pending = new HashMap<>();
        Map<BinaryRow, Set<Integer>> toCompact = new HashMap<>();
        for (DataSplit split : table.newSnapshotReader()
                                       .withSnapshot(base)
                                       .withBucket(BucketMode.POSTPONE_BUCKET)
                                       .read()
                                       .dataSplits()) {
            pending.computeIfAbsent(split.partition(), key -> new ArrayList<>()).add(split);
            toCompact.putIfAbsent(split.partition(), new HashSet<>());
        }
        for (var bucket : PostponeUtils.getLevel0Buckets(table, base)) {
            toCompact.computeIfAbsent(bucket.partition(), key -> new HashSet<>())
                    .add(bucket.bucket());
        }

        List<CommitMessage> messages = new ArrayList<>();
        Map<String, String> options = Map.of();
        for (BinaryRow partition : toCompact.keySet()) {
            options = Map.of("bucket", bucketCount(table, base, partition).toString(), "write-only",
                    "false", "commit.strict-mode.last-safe-snapshot", Long.toString(base));
            foldPartition(table.copy(options), partition,
                    pending.getOrDefault(partition, List.of()), toCompact.get(partition), messages);
        }
        return List.of(Commits.hold(messages), options);
    }

    /** By reflection: new in 2.1.0. */
    private static Object bucketCount(FileStoreTable table, long base, BinaryRow partition)
            throws Exception {
        Method create = PostponeUtils.class.getMethod(
                "createPostponeBucketNumResolver", FileStoreTable.class, long.class);
        Object resolver = create.invoke(null, table, base);
        return resolver.getClass()
                .getMethod("numBuckets", BinaryRow.class)
                .invoke(resolver, partition);
    }

    private static void foldPartition(FileStoreTable table, BinaryRow partition,
            List<DataSplit> pending, Set<Integer> buckets, List<CommitMessage> messages)
            throws Exception {
        try (IOManager spill = Writes.spillSpace();
                TableWriteImpl<?> write = table.newWrite("judge").withIOManager(spill)) {
            for (DataSplit split : pending) {
                replay(table, split, write, buckets);
                messages.add(new CommitMessageImpl(partition, split.bucket(), split.totalBuckets(),
                        DataIncrement.emptyIncrement(),
                        new CompactIncrement(split.dataFiles(), List.of(), List.of())));
            }
            for (int bucket : buckets) {
                write.compact(partition, bucket, false);
            }
            // This turns the new files into the output of a compaction.
            for (CommitMessage message : write.prepareCommit()) {
                BucketFiles files =
                        new BucketFiles(table.store().pathFactory().createDataFilePathFactory(
                                                partition, message.bucket()),
                                table.fileIO());
                files.update((CommitMessageImpl) message);
                messages.add(files.makeMessage(partition, message.bucket()));
            }
        }
    }

    private static void replay(FileStoreTable table, DataSplit split, TableWriteImpl<?> write,
            Set<Integer> buckets) throws Exception {
        List<DataFileMeta> files = new ArrayList<>(split.dataFiles());
        files.sort(Comparator.comparing(DataFileMeta::creationTime));
        for (DataFileMeta file : files) {
            DataSplit alone = DataSplit.builder()
                                      .withPartition(split.partition())
                                      .withBucket(split.bucket())
                                      .withBucketPath(split.bucketPath())
                                      .withTotalBuckets(split.totalBuckets())
                                      .withDataFiles(List.of(file))
                                      .build();
            try (var rows = new RecordReaderIterator<>(table.newRead().createReader(alone))) {
                while (rows.hasNext()) {
                    SinkRecord record = write.writeAndReturn(rows.next());
                    if (record != null) {
                        buckets.add(record.bucket());
                    }
                }
            }
        }
    }
}

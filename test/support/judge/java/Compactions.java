import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.paimon.Snapshot;
import org.apache.paimon.append.AppendCompactTask;
import org.apache.paimon.append.dataevolution.DataEvolutionCompactCoordinator;
import org.apache.paimon.append.dataevolution.DataEvolutionCompactTask;
import org.apache.paimon.append.dataevolution.DataEvolutionCompactionCommitPreparation;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.EndOfScanException;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.types.RowType;

/** Prepares the fullest compaction that each kind of table has. */
final class Compactions {
    private static final String MATERIALIZER =
            "org.apache.paimon.append.dataevolution.DataEvolutionDeletionVectorMaterializeCoordinator";

    /** The first partition values that a dedicated compactor is sent to if it starts now. */
    static Object pendingPartitions(Request request) throws Exception {
        FileStoreTable table = request.table();
        StreamTableScan scan = table.newStreamScan();
        List<String> partitions = new ArrayList<>();
        for (long id = 0; id <= table.snapshotManager().latestSnapshotId(); id++) {
            for (Split split : scan.plan().splits()) {
                partitions.add(((DataSplit) split).partition().getString(0).toString());
            }
        }
        return partitions;
    }

    static List<CommitMessage> prepare(Request request) throws Exception {
        FileStoreTable table =
                request.table().copy(Map.of("write-only", "false", "compaction.min.file-num", "2"));
        PartitionPredicate partitions = partitions(request, table);
        if (table.coreOptions().dataEvolutionEnabled()) {
            Snapshot base = table.latestSnapshot().orElseThrow();
            return runTasks(table, base,
                    new DataEvolutionCompactCoordinator(
                            table, partitions, false, false, base)::plan);
        }

        Map<Bucket, List<DataFileMeta>> buckets = new HashMap<>();
        for (ManifestEntry entry : Listings.liveFiles(table)) {
            if (partitions == null || partitions.test(entry.partition())) {
                buckets.computeIfAbsent(new Bucket(entry.partition(), entry.bucket()),
                               key -> new ArrayList<>())
                        .add(entry.file());
            }
        }
        if (table.bucketMode() == BucketMode.BUCKET_UNAWARE) {
            return rewriteFiles(table, buckets, request.get("file_limit").asInt(Integer.MAX_VALUE));
        }
        try (IOManager spill = Writes.spillSpace();
                TableWriteImpl<?> write = table.newWrite("judge")) {
            write.withIOManager(spill);
            for (Bucket bucket : buckets.keySet()) {
                write.compact(bucket.partition(), bucket.number(), true);
            }
            return write.prepareCommit();
        }
    }

    private static PartitionPredicate partitions(Request request, FileStoreTable table) {
        if (!request.has("partition")) {
            return null;
        }
        RowType type = table.store().partitionType();
        BinaryRow partition = new InternalRowSerializer(type).toBinaryRow(
                Values.parseRow(request.get("partition"), type));
        return PartitionPredicate.fromMultiple(type, List.of(partition));
    }

    private static List<CommitMessage> rewriteFiles(FileStoreTable table,
            Map<Bucket, List<DataFileMeta>> buckets, int fileLimit) throws Exception {
        BaseAppendFileStoreWrite write = (BaseAppendFileStoreWrite) table.store().newWrite("judge");
        if (table.coreOptions().rowTrackingEnabled()) {
            write.withWriteType(SpecialFields.rowTypeWithRowTracking(table.rowType()));
        }
        List<CommitMessage> messages = new ArrayList<>();
        for (Bucket bucket : buckets.keySet()) {
            List<DataFileMeta> files = buckets.get(bucket).stream().limit(fileLimit).toList();
            if (files.size() > 1 || table.coreOptions().deletionVectorsEnabled()) {
                messages.add(
                        new AppendCompactTask(bucket.partition(), files).doCompact(table, write));
            }
        }
        write.close();
        return messages;
    }

    /** Rewrites Data Evolution groups without their deleted rows. By reflection: new in 2.1.0. */
    @SuppressWarnings("unchecked")
    static List<CommitMessage> materialize(Request request) throws Exception {
        FileStoreTable table = request.table();
        Snapshot base = table.latestSnapshot().orElseThrow();
        Class<?> materializer = Class.forName(MATERIALIZER);
        Object planner = materializer
                                 .getConstructor(FileStoreTable.class, PartitionPredicate.class,
                                         Snapshot.class)
                                 .newInstance(table, partitions(request, table), base);
        Method plan = materializer.getMethod("plan");
        return runTasks(table, base, () -> (List<DataEvolutionCompactTask>) plan.invoke(planner));
    }

    private static List<CommitMessage> runTasks(FileStoreTable table, Snapshot base,
            Callable<List<DataEvolutionCompactTask>> planner) throws Exception {
        List<CommitMessage> messages = new ArrayList<>();
        for (DataEvolutionCompactTask task : allTasks(planner)) {
            messages.add(task.doCompact(table, "judge"));
        }
        // This moves the deletion vectors over to the new anchors.
        messages.addAll(
                new DataEvolutionCompactionCommitPreparation(table, base).prepare(messages));
        return messages;
    }

    /** A planner says that it has finished by throwing. */
    private static List<DataEvolutionCompactTask> allTasks(
            Callable<List<DataEvolutionCompactTask>> planner) throws Exception {
        List<DataEvolutionCompactTask> tasks = new ArrayList<>();
        while (true) {
            try {
                tasks.addAll(planner.call());
            } catch (Exception thrown) {
                if (thrown instanceof EndOfScanException
                        || thrown.getCause() instanceof EndOfScanException) {
                    return tasks;
                }
                throw thrown;
            }
        }
    }
}

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.index.SimpleHashBucketAssigner;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.utils.MathUtils;

/** Dynamic buckets, routed as by Flink's DynamicBucketSink. */
final class HashAssigners implements Assigners {
    private final List<BucketAssigner> tasks = new ArrayList<>();
    private final int tasksPerPartition;
    private final RowPartitionKeyExtractor keys;
    private final BiConsumer<InternalRow, Integer> writer;

    HashAssigners(FileStoreTable table, String user, boolean overwrites,
            BiConsumer<InternalRow, Integer> writer) {
        CoreOptions options = table.coreOptions();
        int parallelism = Assigners.parallelism(table);
        long targetRows = options.dynamicBucketTargetRowNum();
        int maxBuckets = options.dynamicBucketMaxBuckets();
        this.writer = writer;
        keys = new RowPartitionKeyExtractor(table.schema());
        tasksPerPartition = MathUtils.min(options.dynamicBucketInitialBuckets(), parallelism);
        for (int task = 0; task < parallelism; task++) {
            if (overwrites) {
                tasks.add(new SimpleHashBucketAssigner(parallelism, task, targetRows, maxBuckets));
            } else {
                tasks.add(new HashBucketAssigner(table.snapshotManager(), user,
                        table.store().newIndexFileHandler(), parallelism, tasksPerPartition, task,
                        targetRows, maxBuckets));
            }
        }
    }

    @Override
    public void send(InternalRow row) {
        BinaryRow partition = keys.partition(row);
        int hash = keys.trimmedPrimaryKey(row).hashCode();
        int task = BucketAssigner.computeAssigner(
                partition.hashCode(), hash, tasks.size(), tasksPerPartition);
        writer.accept(row, tasks.get(task).assign(partition, hash));
    }

    @Override
    public void prepareCommit(long checkpoint) {
        tasks.forEach(task -> task.prepareCommit(checkpoint));
    }
}

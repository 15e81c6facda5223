import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.codegen.Projection;
import org.apache.paimon.crosspartition.GlobalIndexAssigner;
import org.apache.paimon.crosspartition.IndexBootstrap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.table.FileStoreTable;

/** Keys that span partitions, routed as by Flink's GlobalDynamicBucketSink. */
final class KeyAssigners implements Assigners {
    private final List<GlobalIndexAssigner> tasks = new ArrayList<>();
    private final Projection keyOfRow;

    /** Reads every key of the table, and fails if one is there twice. */
    KeyAssigners(FileStoreTable table, IOManager spill, BiConsumer<InternalRow, Integer> writer)
            throws Exception {
        Integer initialBuckets = table.coreOptions().dynamicBucketInitialBuckets();
        int parallelism =
                Math.max(Assigners.parallelism(table), initialBuckets == null ? 1 : initialBuckets);
        keyOfRow = CodeGenUtils.newProjection(table.rowType(), table.primaryKeys());
        for (int task = 0; task < parallelism; task++) {
            tasks.add(new GlobalIndexAssigner(table));
            tasks.get(task).open(0, null, spill, parallelism, task, writer);
        }

        Projection keyOfEntry = CodeGenUtils.newProjection(
                IndexBootstrap.bootstrapType(table.schema()), table.primaryKeys());
        try (var entries = new RecordReaderIterator<>(new IndexBootstrap(table).bootstrap(1, 0))) {
            while (entries.hasNext()) {
                InternalRow entry = entries.next();
                taskOf(keyOfEntry.apply(entry)).bootstrapKey(entry);
            }
        }
        for (GlobalIndexAssigner task : tasks) {
            task.endBoostrap(false);
        }
    }

    private GlobalIndexAssigner taskOf(InternalRow key) {
        return tasks.get(Math.abs(key.hashCode() % tasks.size()));
    }

    @Override
    public void send(InternalRow row) throws Exception {
        taskOf(keyOfRow.apply(row)).processInput(row);
    }

    @Override
    public void close() throws IOException {
        for (GlobalIndexAssigner task : tasks) {
            task.close();
        }
    }
}

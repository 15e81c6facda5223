import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;

/**
 * A streaming job for each table, which remembers its buckets between checkpoints as Flink's does.
 */
final class StreamingJob {
    private static final Map<String, StreamingJob> running = new HashMap<>();

    private final String user = UUID.randomUUID().toString();
    private Sink sink;
    private TableCommitImpl commit;
    private long checkpoint;
    private List<CommitMessage> messages;

    private StreamingJob(FileStoreTable table) {
        open(table);
    }

    private void open(FileStoreTable table) {
        sink = new Sink(table, user, false);
        commit = table.newCommit(user).ignoreEmptyCommit(false);
    }

    private void close() throws Exception {
        sink.close();
        commit.close();
    }

    static Object checkpoint(Request request) throws Exception {
        FileStoreTable table = StallingFiles.table(request);
        StreamingJob job =
                running.computeIfAbsent(request.tableKey(), key -> new StreamingJob(table));
        job.sink.add(request);
        job.messages = job.sink.prepareCommit(++job.checkpoint);
        return null;
    }

    static Object commit(Request request) throws Exception {
        StreamingJob job = running.get(request.tableKey());
        job.commit.commit(job.checkpoint, job.messages);
        return null;
    }

    /** Recovers from the last checkpoint, with the table's options of now. */
    static Object resume(Request request) throws Exception {
        StreamingJob job = running.get(request.tableKey());
        job.close();
        job.open(StallingFiles.table(request));
        return job.commit.filterAndCommit(Map.of(job.checkpoint, job.messages)) > 0;
    }

    static Object stop(Request request) throws Exception {
        StreamingJob job = running.remove(request.tableKey());
        if (job != null) {
            job.close();
        }
        return null;
    }
}

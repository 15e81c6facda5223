import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;

/**
 * A streaming job for each table, which remembers its buckets between checkpoints as Flink's does.
 */
final class StreamingJob {
    private static final Map<String, StreamingJob> running = new HashMap<>();

    private final IOManager spill = Writes.spillSpace();
    private final String user = UUID.randomUUID().toString();
    private TableWriteImpl<?> write;
    private TableCommitImpl commit;
    private long checkpoint;
    private List<CommitMessage> messages;

    private StreamingJob(FileStoreTable table) {
        open(table);
    }

    private void open(FileStoreTable table) {
        write = table.newWrite(user).withIOManager(spill);
        commit = table.newCommit(user).ignoreEmptyCommit(false);
    }

    private void close() throws Exception {
        write.close();
        commit.close();
    }

    private static String name(Request request) {
        return request.identifier().getFullName();
    }

    static Object checkpoint(Request request) throws Exception {
        FileStoreTable table = StallingFiles.table(request);
        StreamingJob job = running.computeIfAbsent(name(request), name -> new StreamingJob(table));
        Writes.add(job.write, table, request);
        job.messages = job.write.prepareCommit(true, ++job.checkpoint);
        return null;
    }

    static Object commit(Request request) throws Exception {
        StreamingJob job = running.get(name(request));
        job.commit.commit(job.checkpoint, job.messages);
        return null;
    }

    /** Recovers from the last checkpoint, with the table's options of now. */
    static Object resume(Request request) throws Exception {
        StreamingJob job = running.get(name(request));
        job.close();
        job.open(StallingFiles.table(request));
        return job.commit.filterAndCommit(Map.of(job.checkpoint, job.messages)) > 0;
    }

    static Object stop(Request request) throws Exception {
        StreamingJob job = running.remove(name(request));
        if (job != null) {
            job.close();
            job.spill.close();
        }
        return null;
    }
}

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** Answers each line of JSON on standard input with one on standard output, until input ends. */
public final class Judge {
    public static void main(String[] arguments) throws Exception {
        PrintStream replies = new PrintStream(
                new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        // A library that prints must not corrupt the replies.
        System.setOut(System.err);

        ObjectMapper json = new ObjectMapper();
        BufferedReader requests =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Map<String, Object> reply = new HashMap<>();
            try {
                reply.put("result", answer(new Request(json.readTree(line))));
            } catch (Exception | LinkageError failure) {
                StringWriter trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                reply.put("error", trace.toString());
            }
            replies.println(json.writeValueAsString(reply));
        }
        // Paimon's thread pools would keep the JVM alive.
        System.exit(0);
    }

    private static Object answer(Request request) throws Exception {
        String operation = request.text("operation");
        switch (operation) {
            case "create_table":
                return Definitions.create(request);
            case "alter_table":
                return Definitions.alter(request);
            case "read":
                return Reads.read(request);
            case "stream":
                return Reads.stream(request);
            case "column_names":
                return request.anyTable().rowType().getFieldNames();
            case "relocate":
                return Relocation.relocate(request);
            case "data_files":
                return Listings.dataFiles(request);
            case "index_files":
                return Listings.indexFiles(request);
            case "write":
                return Commits.hold(Writes.rows(request));
            case "update_column":
                return Commits.hold(Writes.columnUpdate(request));
            case "global_index":
                return Commits.hold(Writes.globalIndexEntry(request));
            case "delete":
                return Commits.hold(Deletes.prepare(request));
            case "compact":
                return Commits.hold(Compactions.prepare(request));
            case "materialize":
                return Commits.hold(Compactions.materialize(request));
            case "commit":
                return Commits.commit(request);
            case "job_checkpoint":
                return StreamingJob.checkpoint(request);
            case "job_commit":
                return StreamingJob.commit(request);
            case "job_stop":
                return StreamingJob.stop(request);
            case "overtaken_renames":
                return StallingFiles.overtaken();
            case "plan_reassignment":
                return Reassignment.plan(request);
            case "commit_reassignment":
                return Reassignment.commit();
            case "expire_partitions":
                return Upkeep.expirePartitions(request);
            case "drop_partition":
                return Upkeep.dropPartition(request);
            case "partition_times":
                return Upkeep.partitionTimes(request);
            case "expire_snapshots":
                return Upkeep.expireSnapshots(request);
            case "expire_snapshots_by_options":
                return Upkeep.expireSnapshotsByOptions(request);
            case "expire_changelogs":
                return Upkeep.expireChangelogs(request);
            case "analyze":
                return Upkeep.analyze(request);
            case "roll_back":
                return Upkeep.rollBack(request);
            case "set_consumer":
                return Upkeep.setConsumer(request);
            case "delete_branch":
                return Upkeep.deleteBranch(request);
            case "create_tag":
                return Upkeep.createTag(request);
            case "delete_tag":
                return Upkeep.deleteTag(request);
            case "create_branch":
                return Upkeep.createBranch(request);
            case "rest_start":
                return RestServer.start(request);
            case "rest_control":
                return RestServer.control(request);
            default:
                return callByName(operation, request);
        }
    }

    /** The operation "Upkeep.analyze" is that static method. */
    private static Object callByName(String operation, Request request) throws Exception {
        String[] names = operation.split("[.]");
        if (names.length != 2) {
            throw new IllegalArgumentException("unknown operation " + operation);
        }
        return Class.forName(names[0])
                .getDeclaredMethod(names[1], Request.class)
                .invoke(null, request);
    }
}

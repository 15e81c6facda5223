import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** This JVM's one Flink cluster, and what an operator can do to a job in it. */
final class Cluster {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int SLOTS = 16;
    private static final long PATIENCE_SECONDS = 300;

    private static MiniCluster cluster;

    /** Returns the address of its REST interface. */
    static Object start(Request request) throws Exception {
        Map<String, String> settings = new HashMap<>();
        settings.put("rest.address", LOOPBACK);
        settings.put("rest.bind-address", LOOPBACK);
        settings.put("rest.bind-port", "0");
        settings.put("jobmanager.rpc.address", LOOPBACK);
        settings.put("jobmanager.bind-host", LOOPBACK);
        settings.put("taskmanager.host", LOOPBACK);
        settings.put("taskmanager.bind-host", LOOPBACK);
        settings.put("security.delegation.tokens.enabled", "false");
        // The REST interface is to answer from no cache.
        settings.put("web.refresh-interval", "1 ms");
        // A busy machine is no failure.
        settings.put("heartbeat.timeout", PATIENCE_SECONDS + " s");
        settings.put("pekko.ask.timeout", PATIENCE_SECONDS + " s");

        cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                                          .setConfiguration(Configuration.fromMap(settings))
                                          .setCommonBindAddress(LOOPBACK)
                                          .setNumSlotsPerTaskManager(SLOTS)
                                          .build());
        cluster.start();
        return cluster.getRestAddress().get().toString();
    }

    /** For a client that submits jobs here. */
    static Configuration clientSettings() {
        return Configuration.fromMap(Map.of("execution.target", "remote", "execution.attached",
                "true", "rest.address", LOOPBACK, "rest.port",
                Integer.toString(cluster.getRestAddress().join().getPort())));
    }

    static Object shutDown(Request request) throws Exception {
        cluster.close();
        return null;
    }

    static String submit(JobGraph graph) throws Exception {
        return cluster.submitJob(graph).get().getJobID().toString();
    }

    static Object status(Request request) throws Exception {
        AccessExecutionGraph graph = cluster.getExecutionGraph(id(request)).get();
        boolean running = graph.getState() == JobStatus.RUNNING;
        int restarts = 0;
        for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
            running &= task.getExecutionState() == ExecutionState.RUNNING;
            restarts = Math.max(restarts, task.getCurrentExecutionAttempt().getAttemptNumber());
        }
        ErrorInfo failure = graph.getFailureInfo();
        return Map.of("running", running, "ended", graph.getState().isGloballyTerminalState(),
                "restarts", restarts, "failure",
                failure == null ? "" : failure.getExceptionAsString());
    }

    static Object checkpoint(Request request) throws Exception {
        return cluster.triggerCheckpoint(id(request)).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    /** Returns the savepoint's path. */
    static Object stop(Request request) throws Exception {
        return cluster
                .stopWithSavepoint(
                        id(request), request.text("folder"), false, SavepointFormatType.CANONICAL)
                .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    static Object cancel(Request request) throws Exception {
        cluster.cancelJob(id(request)).get();
        return null;
    }

    private static JobID id(Request request) {
        return JobID.fromHexString(request.text("job"));
    }
}

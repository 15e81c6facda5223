import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.paimon.flink.action.ActionFactory;

/** Runs Paimon's own procedures and actions to their end. */
final class Procedures {
    /** Returns the first column of a CALL's result. */
    static Object call(Request request) throws Exception {
        return Context.run(() -> {
            StreamTableEnvironment sql =
                    Jobs.sql(StreamExecutionEnvironment.getExecutionEnvironment(), request);
            List<Object> values = new ArrayList<>();
            sql.useCatalog("lake");
            sql.executeSql(request.text("statement"))
                    .collect()
                    .forEachRemaining(row -> values.add(row.getField(0)));
            return values;
        });
    }

    /** As "flink run paimon-flink-action.jar" with these words. */
    static Object action(Request request) throws Exception {
        return Context.run(() -> {
            String[] words = request.texts("words").toArray(String[] ::new);
            ActionFactory.createAction(words).orElseThrow().run();
            return null;
        });
    }

    /** Both ask for an environment of their own, which would otherwise start another cluster. */
    private static final class Context extends StreamExecutionEnvironment {
        static Object run(Callable<Object> work) throws Exception {
            initializeContextEnvironment(given -> {
                Configuration settings = new Configuration(given);
                settings.addAll(Cluster.clientSettings());
                settings.setString("parallelism.default", "1");
                settings.setString("execution.runtime-mode", "BATCH");
                settings.setString("table.dml-sync", "true");
                return new StreamExecutionEnvironment(settings);
            });
            try {
                return work.call();
            } finally {
                resetContextEnvironment();
            }
        }
    }
}

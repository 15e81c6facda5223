import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.paimon.flink.action.CompactAction;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/** Submits jobs as a user would write them, each with the table's options of this moment. */
@SuppressWarnings("deprecation")
final class Jobs {
    /** INSERT INTO the table, from a feed. */
    static Object write(Request request) throws Exception {
        StreamExecutionEnvironment environment = environment(request);
        StreamTableEnvironment sql = sql(environment, request);
        DataStream<Row> feed = environment.addSource(
                new Feed(request.text("name")), flinkType(request.table().rowType()));
        ChangelogMode mode = request.table().primaryKeys().isEmpty() ? ChangelogMode.insertOnly()
                                                                     : ChangelogMode.all();
        sql.createTemporaryView(
                "feed", sql.fromChangelogStream(feed, Schema.newBuilder().build(), mode));
        sql.createStatementSet()
                .addInsertSql("INSERT INTO " + hinted(request, committerOptions(request))
                        + " SELECT * FROM feed")
                .attachAsDataStream();
        return submit(environment, request);
    }

    /** SELECT from the table, into an output. */
    static Object read(Request request) throws Exception {
        StreamExecutionEnvironment environment = environment(request);
        StreamTableEnvironment sql = sql(environment, request);
        String query = "SELECT * FROM " + hinted(request, request.textMap("hints"));
        sql.toChangelogStream(sql.sqlQuery(query)).addSink(new Output(request.text("name")));
        return submit(environment, request);
    }

    /** The action behind CALL sys.compact. */
    static Object compact(Request request) throws Exception {
        StreamExecutionEnvironment environment = environment(request);
        new CompactAction(request.text("database"), request.text("table"), catalogOptions(request),
                committerOptions(request))
                .withStreamExecutionEnvironment(environment)
                .build();
        return submit(environment, request);
    }

    private static StreamExecutionEnvironment environment(Request request) {
        return new StreamExecutionEnvironment(Configuration.fromMap(request.textMap("settings")));
    }

    static StreamTableEnvironment sql(StreamExecutionEnvironment environment, Request request) {
        StreamTableEnvironment sql = StreamTableEnvironment.create(environment);
        sql.executeSql("CREATE CATALOG lake WITH ('type' = 'paimon', "
                + spelled(catalogOptions(request)) + ")");
        return sql;
    }

    private static Map<String, String> catalogOptions(Request request) {
        return Map.of("warehouse", request.text("warehouse"), "cache-enabled", "false");
    }

    private static Map<String, String> committerOptions(Request request) {
        Map<String, String> options = new HashMap<>(request.textMap("hints"));
        options.putAll(CommitCounter.options(request.text("name")));
        return options;
    }

    private static String hinted(Request request, Map<String, String> options) {
        return String.format("lake.`%s`.`%s` /*+ OPTIONS(%s) */", request.text("database"),
                request.text("table"), spelled(options));
    }

    private static String spelled(Map<String, String> options) {
        return options.entrySet()
                .stream()
                .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
                .collect(Collectors.joining(", "));
    }

    private static TypeInformation<Row> flinkType(RowType type) {
        return Types.ROW_NAMED(type.getFieldNames().toArray(String[] ::new),
                type.getFieldTypes()
                        .stream()
                        .map(field -> field.is(DataTypeRoot.INTEGER) ? Types.INT : Types.STRING)
                        .toArray(TypeInformation[] ::new));
    }

    private static String submit(StreamExecutionEnvironment environment, Request request)
            throws Exception {
        JobGraph graph = environment.getStreamGraph().getJobGraph();
        if (request.has("savepoint")) {
            graph.setSavepointRestoreSettings(
                    SavepointRestoreSettings.forPath(request.text("savepoint")));
        }
        return Cluster.submit(graph);
    }
}

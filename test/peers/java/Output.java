import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.types.Row;

/** A sink that keeps a query's records, each once: a restart takes back what it will replay. */
@SuppressWarnings("deprecation")
final class Output implements SinkFunction<Row>, CheckpointedFunction {
    private static final Map<String, List<List<Object>>> outputs = new ConcurrentHashMap<>();

    private final String name;
    private transient ListState<Integer> savedCount;

    Output(String name) {
        this.name = name;
    }

    /** Each record is its kind, and then its values. */
    static Object read(Request request) {
        return new ArrayList<>(records(request.text("name")));
    }

    private static List<List<Object>> records(String name) {
        return outputs.computeIfAbsent(
                name, key -> Collections.synchronizedList(new ArrayList<>()));
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        savedCount = context.getOperatorStateStore().getListState(
                new ListStateDescriptor<>("count", Integer.class));
        int count = context.isRestored() ? savedCount.get().iterator().next() : 0;
        List<List<Object>> records = records(name);
        synchronized (records) {
            records.subList(count, records.size()).clear();
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        savedCount.update(List.of(records(name).size()));
    }

    @Override
    public void invoke(Row row, Context context) {
        List<Object> record = new ArrayList<>();
        record.add(row.getKind().shortString());
        for (int i = 0; i < row.getArity(); i++) {
            record.add(row.getField(i));
        }
        records(name).add(record);
    }
}

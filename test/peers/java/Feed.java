import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A source that reads a topic as from Kafka: it checkpoints its offset, and replays from there. */
@SuppressWarnings("deprecation")
final class Feed implements SourceFunction<Row>, CheckpointedFunction {
    private static final class Topic {
        final List<Row> records = new CopyOnWriteArrayList<>();
        final AtomicBoolean failNext = new AtomicBoolean();
        volatile int offset;
    }

    private static final Map<String, Topic> topics = new ConcurrentHashMap<>();
    private static final Map<String, RowKind> KINDS = Map.of("+I", RowKind.INSERT, "-U",
            RowKind.UPDATE_BEFORE, "+U", RowKind.UPDATE_AFTER, "-D", RowKind.DELETE);

    private final String name;
    private transient ListState<Integer> savedOffset;
    private volatile boolean cancelled;

    Feed(String name) {
        this.name = name;
    }

    /** The values are INT or STRING. */
    static Object send(Request request) {
        List<Row> records = new ArrayList<>();
        for (JsonNode record : request.get("records")) {
            Row row = new Row(KINDS.get(record.get(0).textValue()), record.size() - 1);
            for (int i = 0; i < row.getArity(); i++) {
                JsonNode value = record.get(i + 1);
                row.setField(i, value.isInt() ? value.numberValue() : value.textValue());
            }
            records.add(row);
        }
        topic(request.text("name")).records.addAll(records);
        return null;
    }

    static Object lag(Request request) {
        Topic topic = topic(request.text("name"));
        return topic.records.size() - topic.offset;
    }

    static Object failOnce(Request request) {
        topic(request.text("name")).failNext.set(true);
        return null;
    }

    private static Topic topic(String name) {
        return topics.computeIfAbsent(name, key -> new Topic());
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        savedOffset = context.getOperatorStateStore().getListState(
                new ListStateDescriptor<>("offset", Integer.class));
        topic(name).offset = context.isRestored() ? savedOffset.get().iterator().next() : 0;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        savedOffset.update(List.of(topic(name).offset));
    }

    @Override
    public void run(SourceContext<Row> output) throws Exception {
        Topic topic = topic(name);
        while (!cancelled) {
            if (topic.failNext.getAndSet(false)) {
                throw new IllegalStateException("the test asked for a failover");
            }
            synchronized (output.getCheckpointLock()) {
                for (; topic.offset < topic.records.size(); topic.offset++) {
                    output.collect(Row.copy(topic.records.get(topic.offset)));
                }
            }
            Thread.sleep(10);
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
    }
}

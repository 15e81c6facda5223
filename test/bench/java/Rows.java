import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;

/** Rows out of a table and into it. */
final class Rows {
    interface Action<T> {
        void accept(T value) throws Exception;
    }

    static ReadBuilder select(Table table, String... columns) {
        return table.newReadBuilder().withReadType(table.rowType().project(columns));
    }

    /** The filter only prunes: rows that fail it may still be read. */
    static ReadBuilder select(Table table, List<Predicate> filter, String... columns) {
        return select(table, columns).withFilter(filter);
    }

    static void forEach(ReadBuilder read, Action<InternalRow> action) throws Exception {
        for (Split split : read.newScan().plan().splits()) {
            forEach(read, split, action);
        }
    }

    static void forEach(ReadBuilder read, Split split, Action<InternalRow> action)
            throws Exception {
        try (var reader = read.newRead().createReader(split)) {
            for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                for (InternalRow row = batch.next(); row != null; row = batch.next()) {
                    action.accept(row);
                }
                batch.releaseBatch();
            }
        }
    }

    static void commit(BatchWriteBuilder builder, Action<BatchTableWrite> fill) throws Exception {
        try (var spill = IOManager.create(System.getProperty("java.io.tmpdir"));
                var write = builder.newWrite(); var commit = builder.newCommit()) {
            write.withIOManager(spill);
            fill.accept(write);
            commit.commit(write.prepareCommit());
        }
    }
}

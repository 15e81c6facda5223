import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;

/** Copies a table's rows, in their order, into ORC files. */
final class OrcCopy {
    /** Returns the number of records written. */
    static long build(Warehouse warehouse, Warehouse source, String name) throws Exception {
        FileStoreTable original = source.table(name);
        Schema.Builder schema = Schema.newBuilder().option("file.format", "orc");
        original.rowType().getFields().forEach(field -> schema.column(field.name(), field.type()));
        FileStoreTable copy = warehouse.create(name, schema);
        Rows.commit(copy.newBatchWriteBuilder(),
                write -> Rows.forEach(original.newReadBuilder(), write::write));
        return copy.latestSnapshot().orElseThrow().totalRecordCount();
    }
}

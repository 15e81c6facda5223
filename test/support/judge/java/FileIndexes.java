import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.paimon.fileindex.FileIndexFormat;
import org.apache.paimon.fileindex.FileIndexPredicate;
import org.apache.paimon.fileindex.FileIndexResult;
import org.apache.paimon.fileindex.bitmap.BitmapIndexResult;
import org.apache.paimon.fs.ByteArraySeekableStream;
import org.apache.paimon.index.FileIndexProcessor;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.RowType;

/** The file indexes of a table's live data files, as Java decodes and uses them. */
final class FileIndexes {
    private static byte[] container(FileStoreTable table, ManifestEntry entry) throws Exception {
        DataFileMeta file = entry.file();
        if (file.extraFiles().isEmpty()) {
            return file.embeddedIndex();
        }
        var paths = table.store().pathFactory().createDataFilePathFactory(
                entry.partition(), entry.bucket());
        try (var in = table.fileIO().newInputStream(
                     paths.toAlignedPath(file.extraFiles().get(0), file))) {
            return in.readAllBytes();
        }
    }

    /** For each file: whether its indexes are embedded, their bytes, and those of each. */
    static List<Object> list(Request request) throws Exception {
        FileStoreTable table = request.table();
        List<Object> files = new ArrayList<>();
        for (ManifestEntry entry : Listings.liveFiles(table)) {
            byte[] bytes = container(table, entry);
            Map<String, String> indexes = new HashMap<>();
            if (bytes != null) {
                FileIndexFormat.createReader(new ByteArraySeekableStream(bytes), table.rowType())
                        .readAll()
                        .forEach((column, kinds)
                                         -> kinds.forEach(
                                                 (kind, index)
                                                         -> indexes.put(kind + " " + column,
                                                                 HexFormat.of().formatHex(index))));
            }
            files.add(Map.of("is_embedded", entry.file().embeddedIndex() != null, "whole",
                    bytes == null ? "" : HexFormat.of().formatHex(bytes), "indexes", indexes));
        }
        return files;
    }

    /**
     * What the index of the table's only file says of each value: the positions, or else whether
     * the file can have it.
     */
    static List<Object> ask(Request request) throws Exception {
        FileStoreTable table = request.table();
        RowType type = table.rowType();
        int position = Reads.position(type, request.text("column"));
        PredicateBuilder predicates = new PredicateBuilder(type);
        List<Object> answers = new ArrayList<>();
        try (var index = new FileIndexPredicate(
                     container(table, Listings.liveFiles(table).get(0)), type)) {
            for (JsonNode value : request.get("values")) {
                Object literal = Values.parse(value, type.getTypeAt(position));
                FileIndexResult result =
                        index.evaluate(literal == null ? predicates.isNull(position)
                                                       : predicates.equal(position, literal));
                if (result instanceof BitmapIndexResult rows) {
                    List<Integer> positions = new ArrayList<>();
                    rows.get().iterator().forEachRemaining(positions::add);
                    answers.add(positions);
                } else {
                    answers.add(result.remain());
                }
            }
        }
        return answers;
    }

    /** As the procedure rewrite_file_index. */
    static Object rewrite(Request request) throws Exception {
        FileStoreTable table = request.table();
        FileIndexProcessor processor = new FileIndexProcessor(table);
        List<CommitMessage> messages = new ArrayList<>();
        for (ManifestEntry entry : Listings.liveFiles(table)) {
            DataFileMeta indexed = processor.process(entry.partition(), entry.bucket(), entry);
            messages.add(new CommitMessageImpl(entry.partition(), entry.bucket(),
                    entry.totalBuckets(), DataIncrement.emptyIncrement(),
                    new CompactIncrement(List.of(entry.file()), List.of(indexed), List.of())));
        }
        try (var commit = table.newBatchWriteBuilder().newCommit()) {
            commit.commit(messages);
        }
        return null;
    }
}

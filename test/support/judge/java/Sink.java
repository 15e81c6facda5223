import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.SinkRecord;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.RowKind;

/**
 * Flink's sink, up to its committer: the assigners, the writers, and the full compactions of
 * GlobalFullCompactionSinkWrite. Flink's writers share no bucket, so one stands for them all.
 */
final class Sink implements AutoCloseable {
    private final FileStoreTable table;
    private final String user;
    private final boolean overwrites;
    private final IOManager spill = Writes.spillSpace();
    private final TableWriteImpl<?> write;
    private final Set<Bucket> awaitingFullCompaction = new HashSet<>();
    private Assigners assigners;

    Sink(FileStoreTable table, String user, boolean overwrites) {
        this.table = table;
        this.user = user;
        this.overwrites = overwrites;
        write = table.newWrite(user).withIOManager(spill).withIgnorePreviousFiles(overwrites);
    }

    /** Writes the request's rows, to its bucket if it names one. */
    void add(Request request) throws Exception {
        if (assigners == null && !request.has("bucket")) {
            assigners = switch (table.bucketMode()) {
                case HASH_DYNAMIC -> new HashAssigners(table, user, overwrites, this::writeTo);
                case KEY_DYNAMIC -> new KeyAssigners(table, spill, this::writeTo);
                default -> row -> touch(write.writeAndReturn(row));
            };
        }
        for (int i = 0; i < request.get("rows").size(); i++) {
            GenericRow row = Values.parseRow(request.get("rows").get(i), table.rowType());
            row.setRowKind(RowKind.fromShortString(request.get("kinds").get(i).textValue()));
            if (request.has("bucket")) {
                writeTo(row, request.get("bucket").intValue());
            } else {
                assigners.send(row);
            }
        }
    }

    private void writeTo(InternalRow row, int bucket) {
        try {
            touch(write.writeAndReturn(row, bucket));
        } catch (Exception failure) {
            throw new RuntimeException(failure);
        }
    }

    private void touch(SinkRecord record) {
        if (record != null && record.bucket() >= 0) {
            awaitingFullCompaction.add(new Bucket(record.partition().copy(), record.bucket()));
        }
    }

    /** Takes up files that another job has appended, as StoreCompactOperator does. */
    void compact(List<DataSplit> appended) throws Exception {
        Set<Bucket> buckets = new HashSet<>();
        for (DataSplit split : appended) {
                        write.notifyNewFiles(split.snapshotId(), split.partition(), split.bucket(),
                                split.dataFiles());
                        buckets.add(new Bucket(split.partition(), split.bucket()));
                    }
                    for (Bucket bucket : buckets) {
                        write.compact(bucket.partition(), bucket.number(), false);
                    }
                    awaitingFullCompaction.addAll(buckets);
            }

            /**
             * Always waits for compactions, so that what a checkpoint holds does not depend on
             * timing.
             */
            List<CommitMessage> prepareCommit(long checkpoint) throws Exception {
                if (assigners != null) {
                    assigners.prepareCommit(checkpoint);
                }
                if (compactsFullyAt(checkpoint)) {
                    for (Bucket bucket : awaitingFullCompaction) {
                        write.compact(bucket.partition(), bucket.number(), true);
                    }
                    awaitingFullCompaction.clear();
                }
                return write.prepareCommit(true, checkpoint);
            }

            private boolean compactsFullyAt(long checkpoint) {
                CoreOptions options = table.coreOptions();
                Integer interval =
                        options.toConfiguration().get(CoreOptions.FULL_COMPACTION_DELTA_COMMITS);
                if (options.writeOnly()) {
                    return false;
                }
                if (interval == null) {
                    return options.changelogProducer()
                            == CoreOptions.ChangelogProducer.FULL_COMPACTION;
                }
                return checkpoint == BatchWriteBuilder.COMMIT_IDENTIFIER
                        || checkpoint % interval == 0;
            }

            @Override
            public void close() throws Exception {
                if (assigners != null) {
                    assigners.close();
                }
                write.close();
                spill.close();
            }
        }

import org.apache.paimon.data.BinaryRow;

/** One bucket of one partition. */
record Bucket(BinaryRow partition, int number) {}

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs Streaming jobs in the current folder, one after another in one JVM.
 *
 * <p>For each line of stdin it runs the job whose arguments are in the file `args`, with a zero
 * byte between them. It leaves the files `status` and `stderr`, and then prints a line.
 */
public class ManyJobs {
  public static void main(String[] arguments) throws Exception {
    var requests = new BufferedReader(new InputStreamReader(System.in));
    PrintStream answers = System.out;
    while (requests.readLine() != null) {
      try (var stderr = new PrintStream("stderr", "UTF-8")) {
        System.setOut(stderr);
        System.setErr(stderr);
        int status = statusOf(Files.readString(Path.of("args")).split("\0", -1));
        Files.writeString(Path.of("status"), String.valueOf(status));
      }
      // A file system keeps the block size of the job that opened it.
      FileSystem.closeAll();
      answers.println();
    }
    System.exit(0);
  }

  /** The exit status of `hadoop jar`, which is 1 after any exception. */
  private static int statusOf(String[] args) {
    try {
      return ToolRunner.run(new StreamJob(), args);
    } catch (Exception error) {
      error.printStackTrace();
      return 1;
    }
  }

  /** Without its native library Hadoop starts `chmod` for each file, which takes half its time. */
  public static class WithoutChmod extends LocalFileSystem {
    public WithoutChmod() {
      super(
          new RawLocalFileSystem() {
            @Override
            public void setPermission(org.apache.hadoop.fs.Path path, FsPermission mode)
                throws IOException {
              var bits = PosixFilePermissions.fromString(mode.toString());
              Files.setPosixFilePermissions(pathToFile(path).toPath(), bits);
            }
          });
    }
  }

  /**
   * Hadoop's own shuffle, watched to learn where Hadoop defines no order.
   *
   * <p>It cuts a reducer's records into the shortest runs such that, by the job's comparator, each
   * key is below all keys of the later runs. The lengths of the runs go to the file `runs-N`.
   */
  public static class Watch<K, V> extends Shuffle<K, V> {
    private final List<byte[]> keys = new ArrayList<>();
    private Context<K, V> context;

    @Override
    public void init(Context context) {
      super.init(context);
      this.context = context;
    }

    @Override
    public RawKeyValueIterator run() throws IOException, InterruptedException {
      RawKeyValueIterator records = super.run();
      return new RawKeyValueIterator() {
        public boolean next() throws IOException {
          if (!records.next()) {
            writeRuns();
            return false;
          }
          DataInputBuffer key = records.getKey();
          keys.add(Arrays.copyOfRange(key.getData(), key.getPosition(), key.getLength()));
          return true;
        }

        public DataInputBuffer getKey() throws IOException {
          return records.getKey();
        }

        public DataInputBuffer getValue() throws IOException {
          return records.getValue();
        }

        public Progress getProgress() {
          return records.getProgress();
        }

        public void close() throws IOException {
          records.close();
        }
      };
    }

    private void writeRuns() throws IOException {
      RawComparator<?> order = context.getJobConf().getOutputKeyComparator();
      var lengths = new ArrayList<String>();
      int start = 0;
      while (start < keys.size()) {
        int end = start + 1;
        for (int inside = start; inside < end; inside++) {
          for (int later = end; later < keys.size(); later++) {
            if (!isBelow(order, keys.get(inside), keys.get(later))) {
              end = later + 1;
            }
          }
        }
        lengths.add(String.valueOf(end - start));
        start = end;
      }
      Files.write(Path.of("runs-" + context.getReduceId().getTaskID().getId()), lengths);
    }

    /** The comparator is asked both ways, since it may contradict itself. */
    private static boolean isBelow(RawComparator<?> order, byte[] low, byte[] high) {
      return order.compare(low, 0, low.length, high, 0, high.length) < 0
          && order.compare(high, 0, high.length, low, 0, low.length) > 0;
    }
  }
}

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs many calls of `hadoop fs` in one JVM, since starting one takes a second.
 *
 * <p>Each line of stdin is a call, with a tab between its words. Its output is followed by a zero
 * byte, its exit status and another zero byte. Each call gets the program's argument as its stdin.
 */
class FsCalls {
  public static void main(String[] arguments) throws Exception {
    var calls = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String call : calls.lines().toList()) {
      System.setIn(new ByteArrayInputStream(arguments[0].getBytes(StandardCharsets.UTF_8)));
      var configuration = new Configuration();
      // One call prints the size of a block, which the cluster has lowered.
      configuration.set("dfs.blocksize", "128m");
      int status = ToolRunner.run(new FsShell(configuration), call.split("\t", -1));
      System.out.print("\0" + (status & 0xff) + "\0");
    }
  }
}

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** Counts the line items of each part and adds up their quantities, with a combiner. */
public class GroupBy {
  public static class Totals implements Writable {
    long count;
    long quantity;

    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
      out.writeLong(quantity);
    }

    public void readFields(DataInput in) throws IOException {
      count = in.readLong();
      quantity = in.readLong();
    }

    public String toString() {
      return count + "\t" + quantity;
    }
  }

  public static class PickPart extends Mapper<LongWritable, Text, Text, Totals> {
    private final Text part = new Text();
    private final Totals totals = new Totals();

    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t", 6);
      part.set(fields[1]);
      totals.count = 1;
      totals.quantity = Long.parseLong(fields[4]);
      context.write(part, totals);
    }
  }

  public static class AddUp extends Reducer<Text, Totals, Text, Totals> {
    protected void reduce(Text part, Iterable<Totals> values, Context context)
        throws IOException, InterruptedException {
      Totals sum = new Totals();
      for (Totals value : values) {
        sum.count += value.count;
        sum.quantity += value.quantity;
      }
      context.write(part, sum);
    }
  }

  public static void main(String[] arguments) throws Exception {
    var configuration = new Configuration();
    String[] paths = new GenericOptionsParser(configuration, arguments).getRemainingArgs();
    Job job = Job.getInstance(configuration);
    job.setJarByClass(GroupBy.class);
    job.setMapperClass(PickPart.class);
    job.setCombinerClass(AddUp.class);
    job.setReducerClass(AddUp.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Totals.class);
    FileInputFormat.addInputPath(job, new Path(paths[0]));
    FileOutputFormat.setOutputPath(job, new Path(paths[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}

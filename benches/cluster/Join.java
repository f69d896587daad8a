import java.io.IOException;
import java.util.ArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** A repartition join, which gives each line item's price with the date of its order. */
public class Join {
  /** Sends one field of each row under the order's key, after a letter that tells the table. */
  abstract static class Tagger extends Mapper<LongWritable, Text, Text, Text> {
    private final Text order = new Text();
    private final Text tagged = new Text();

    abstract String tag(String[] fields);

    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t", 7);
      order.set(fields[0]);
      tagged.set(tag(fields));
      context.write(order, tagged);
    }
  }

  public static class TagPrice extends Tagger {
    String tag(String[] fields) {
      return "L" + fields[5];
    }
  }

  public static class TagDate extends Tagger {
    String tag(String[] fields) {
      return "O" + fields[4];
    }
  }

  public static class Pair extends Reducer<Text, Text, Text, Text> {
    private final Text row = new Text();

    protected void reduce(Text order, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      var prices = new ArrayList<String>();
      var dates = new ArrayList<String>();
      for (Text value : values) {
        (value.charAt(0) == 'L' ? prices : dates).add(value.toString().substring(1));
      }
      for (String price : prices) {
        for (String date : dates) {
          row.set(price + "\t" + date);
          context.write(order, row);
        }
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    var configuration = new Configuration();
    String[] paths = new GenericOptionsParser(configuration, arguments).getRemainingArgs();
    Job job = Job.getInstance(configuration);
    job.setJarByClass(Join.class);
    MultipleInputs.addInputPath(job, new Path(paths[0]), TextInputFormat.class, TagPrice.class);
    MultipleInputs.addInputPath(job, new Path(paths[1]), TextInputFormat.class, TagDate.class);
    job.setReducerClass(Pair.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileOutputFormat.setOutputPath(job, new Path(paths[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}

<configuration>
  <property>
    <name>mapreduce.job.reduce.shuffle.consumer.plugin.class</name>
    <value>ManyJobs$Watch</value>
  </property>
  <!-- These only save time. -->
  <property><name>mapreduce.client.completion.pollinterval</name><value>5</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>5</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>1</value></property>
</configuration>

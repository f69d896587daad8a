<configuration>
  <property><name>hadoop.tmp.dir</name><value>${java.io.tmpdir}/hadoop</value></property>
  <property><name>fs.file.impl</name><value>ManyJobs$WithoutChmod</value></property>
</configuration>

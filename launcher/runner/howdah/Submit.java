package howdah;

/**
 * Submits a map-reduce job that has a config-class: Submit CONFIG_CLASS JOB_XML.
 * It prints what `mapred job -submit` would.
 */
public final class Submit {
    private Submit() {}

    public static void main(String[] line) {
        Outcome.of(() -> {
            Class<?> jobConf = Class.forName("org.apache.hadoop.mapred.JobConf");
            Object conf = jobConf.getConstructor(String.class).newInstance(line[1]);
            Class<?> configurator = Class.forName(line[0]);
            configurator.getMethod("configure", jobConf).invoke(configurator.getConstructor().newInstance(), conf);

            Class<?> client = Class.forName("org.apache.hadoop.mapred.JobClient");
            Object job = client.getMethod("submitJob", jobConf).invoke(client.getConstructor(jobConf).newInstance(conf), conf);
            Object id = Class.forName("org.apache.hadoop.mapred.RunningJob").getMethod("getID").invoke(job);
            System.out.println("Created job " + id);
        });
    }
}

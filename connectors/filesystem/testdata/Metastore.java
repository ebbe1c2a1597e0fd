import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.hive.shims.ShimLoader;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Metastore PORT WAREHOUSE USER [DATE REGION]... runs a metastore until its input ends.
 * It prints "ready" once Hive's own client has made the table sales.orders with those partitions.
 */
public class Metastore {
    public static void main(String[] args) throws Exception {
        new Thread(() -> {
            try {
                System.in.read();
            } catch (java.io.IOException e) {
                e.printStackTrace();
            }
            Runtime.getRuntime().halt(0);
        }).start();
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        });

        System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        System.setProperty("datanucleus.schema.autoCreateAll", "true");
        System.setProperty("hive.metastore.schema.verification", "false");
        System.setProperty("hive.metastore.warehouse.dir", args[1]);
        System.setProperty("hive.metastore.authorization.storage.checks", "true");
        System.setProperty("hive.metastore.server.min.threads", "2");
        System.setProperty("hive.metastore.connect.retries", "240");
        HiveConf server = new HiveConf();
        new Thread(() -> {
            try {
                HiveMetaStore.startMetaStore(Integer.parseInt(args[0]), ShimLoader.getHadoopThriftAuthBridge(), server);
            } catch (Throwable e) {
                throw new RuntimeException(e);
            }
        }).start();

        HiveConf conf = new HiveConf();
        conf.set("hive.metastore.uris", "thrift://127.0.0.1:" + args[0]);
        UserGroupInformation.createRemoteUser(args[2]).doAs((PrivilegedExceptionAction<Void>) () -> {
            HiveMetaStoreClient client = new HiveMetaStoreClient(conf);
            client.createDatabase(new Database("sales", "", null, new HashMap<>()));
            client.createTable(table());
            for (int i = 3; i < args.length; i += 2) {
                client.appendPartition("sales", "orders", Arrays.asList(args[i], args[i + 1]));
            }
            return null;
        });
        System.out.println("ready");
    }

    static Table table() {
        StorageDescriptor storage = new StorageDescriptor();
        storage.setCols(Arrays.asList(new FieldSchema("id", "int", "")));
        storage.setSerdeInfo(new SerDeInfo("orders", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", new HashMap<>()));
        storage.setBucketCols(new ArrayList<>());
        Table table = new Table();
        table.setDbName("sales");
        table.setTableName("orders");
        table.setTableType("MANAGED_TABLE");
        table.setParameters(new HashMap<>());
        table.setSd(storage);
        table.setPartitionKeys(Arrays.asList(new FieldSchema("date", "string", ""), new FieldSchema("region", "string", "")));
        return table;
    }
}

import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Runs SQL on an embedded Flink, and prints the seconds that the last statement took. */
public final class TimeLast {
    /** The arguments are settings as key=value, then "--", then the statements. */
    public static void main(String[] args) throws Exception {
        List<String> all = List.of(args);
        Configuration settings = new Configuration();
        settings.setString("rest.bind-address", "127.0.0.1");
        for (String setting : all.subList(0, all.indexOf("--"))) {
            String[] parts = setting.split("=", 2);
            settings.setString(parts[0], parts[1]);
        }
        TableEnvironment tables = TableEnvironment.create(settings);
        long nanos = 0;
        for (String statement : all.subList(all.indexOf("--") + 1, all.size())) {
            long start = System.nanoTime();
            tables.executeSql(statement).await();
            nanos = System.nanoTime() - start;
        }
        System.out.println(nanos / 1e9);
        System.exit(0);
    }
}

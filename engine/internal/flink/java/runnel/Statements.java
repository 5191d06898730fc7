package runnel;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Runs the jar's statements/0.sql, statements/1.sql and so on. The last starts the job. */
public final class Statements {
    private Statements() {}

    public static void main(String[] args) throws IOException {
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.newInstance().build());
        for (int number = 0; ; number++) {
            try (InputStream statement = Statements.class.getResourceAsStream("/statements/" + number + ".sql")) {
                if (statement == null) {
                    return;
                }
                tables.executeSql(new String(statement.readAllBytes(), StandardCharsets.UTF_8));
            }
        }
    }
}

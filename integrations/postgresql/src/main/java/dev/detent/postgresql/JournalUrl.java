package dev.detent.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.limits.Durations;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** Parses a journal's URL. No message quotes any of it: in one that is mistyped, a password could be anywhere. */
final class JournalUrl {
    static final Pattern PASSWORD = Pattern.compile("(?i)(password=)[^&\\s]*|(//[^:/?\\s]*:)\\S*(?=@)");
    private static final String FORM = "postgresql://HOST:PORT/DATABASE?user=USER&journal=NAME";
    private static final Pattern SCHEME = Pattern.compile("(?i)(jdbc:)?postgres(ql)?:");
    private static final Pattern URL = Pattern.compile(
            SCHEME.pattern()
                    + "//((?<user>[^:/?@]*)(:(?<password>[^/?@]*))?@)?(?<hosts>[^/?@]+)/(?<database>[^/?@]+)(\\?(?<query>.*))?");
    private static final Pattern HOST = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
    private static final int DEFAULT_PORT = 5432;
    private static final int CONNECT_SECONDS = 3;

    private JournalUrl() {}

    static boolean isOne(String text) {
        return SCHEME.matcher(text.strip()).lookingAt();
    }

    static StoreSettings parse(String text) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw malformed("does not have that form; in a user or password, write @ as %40, / as %2F and ? as %3F");
        }
        Map<String, String> options = options(url);
        String name = options.remove("journal");
        if (name == null) {
            throw malformed("names no journal");
        }
        Duration lease = lease(options.remove("lease"));
        String failover = options.remove("failover");
        if (failover != null && !failover.equalsIgnoreCase("lossless")) {
            throw malformed("has a failover= other than lossless");
        }
        PGSimpleDataSource source = source(url.group("hosts"), decode(url.group("database")), options);
        if ((url.group("database") + source.getUser()).contains("=")) {
            throw malformed("has an = in its database or user; put ? before the options, and & between them");
        }
        String user = source.getUser() == null ? "" : "user=" + source.getUser() + "&";
        String location = "postgresql://" + url.group("hosts") + "/" + url.group("database") + "?" + user + "journal=";
        return new StoreSettings(source, name, location + name, lease, failover != null);
    }

    private static Map<String, String> options(Matcher url) {
        Map<String, String> options = new LinkedHashMap<>();
        for (String part : List.of("user", "password")) {
            if (url.group(part) != null) {
                options.put(part, decode(url.group(part)));
            }
        }
        for (String option : Objects.toString(url.group("query"), "").split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (!option.isEmpty() && (pair.length < 2 || options.put(pair[0], decode(pair[1])) != null)) {
                throw malformed("has an option twice, or without a value; in a password, write & as %26");
            }
        }
        return options;
    }

    private static PGSimpleDataSource source(String hosts, String database, Map<String, String> options) {
        List<String> names = new ArrayList<>();
        List<Integer> ports = new ArrayList<>();
        for (String server : hosts.split(",", -1)) {
            Matcher host = HOST.matcher(server);
            int port = !host.matches() ? 0 : host.group(2) == null ? DEFAULT_PORT : Integer.parseInt(host.group(2));
            if (port < 1 || port > 0xffff) {
                throw malformed("has a host or port that is none");
            }
            names.add(host.group(1));
            ports.add(port);
        }
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setServerNames(names.toArray(String[]::new));
        source.setPortNumbers(ports.stream().mapToInt(Integer::intValue).toArray());
        source.setDatabaseName(database);
        source.setPassword(System.getenv("PGPASSWORD"));
        source.setApplicationName("detent");
        source.setTargetServerType("primary");
        source.setHostRecheckSeconds(1);
        source.setConnectTimeout(CONNECT_SECONDS);
        source.setSocketTimeout(CONNECT_SECONDS);
        source.setTcpKeepAlive(true);
        try {
            for (Map.Entry<String, String> option : options.entrySet()) {
                if (PGProperty.forName(option.getKey()) == null) {
                    throw malformed(
                            "has an option that is neither journal, lease, failover nor one of the JDBC driver's");
                }
                source.setProperty(option.getKey(), option.getValue());
            }
        } catch (SQLException e) {
            throw malformed("has an option that the JDBC driver refuses");
        }
        return source;
    }

    private static Duration lease(@Nullable String text) {
        if (text == null) {
            return PostgresJournal.DEFAULT_LEASE;
        }
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException quotesTheText) {
            throw malformed("has a lease that is not like 4s or 500ms");
        }
    }

    /** As in PostgreSQL's own URLs, a plus sign is no space. */
    private static String decode(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException quotesTheText) {
            throw malformed("has a % that starts no escape; write it as %25");
        }
    }

    private static IllegalArgumentException malformed(String fault) {
        return new IllegalArgumentException("a journal's URL is " + FORM + ", and this one " + fault);
    }
}

import java.net.InetSocketAddress;
import java.util.EnumSet;
import javax.servlet.DispatcherType;
import org.apache.oozie.service.Services;
import org.apache.oozie.servlet.*;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** Serves Oozie's REST API on a loopback port, until standard input is closed. */
public final class Main {
    public static void main(String[] args) {
        try {
            serve(Integer.parseInt(args[0]));
            System.in.read();
        } catch (Throwable failure) {
            failure.printStackTrace();
        }
        Runtime.getRuntime().halt(1);
    }

    private static void serve(int port) throws Exception {
        new Services().init();
        ServletContextHandler oozie = new ServletContextHandler();
        oozie.setContextPath("/oozie");
        oozie.addServlet(VersionServlet.class, "/versions");
        oozie.addServlet(CallbackServlet.class, "/callback/*");
        ServletHolder jobs = new ServletHolder(V1JobsServlet.class);
        for (String version : new String[] {"/v1", "/v2"}) {
            oozie.addServlet(jobs, version + "/jobs");
            oozie.addFilter(AuthFilter.class, version + "/*", EnumSet.of(DispatcherType.REQUEST));
        }
        oozie.addServlet(V1AdminServlet.class, "/v1/admin/*");
        oozie.addServlet(V1JobServlet.class, "/v1/job/*");
        oozie.addServlet(V2AdminServlet.class, "/v2/admin/*");
        oozie.addServlet(V2JobServlet.class, "/v2/job/*");
        oozie.addServlet(V2SLAServlet.class, "/v2/sla/*");
        oozie.addServlet(V2ValidateServlet.class, "/v2/validate/*");

        Server server = new Server(new InetSocketAddress("127.0.0.1", port));
        server.setHandler(oozie);
        server.start();
    }
}

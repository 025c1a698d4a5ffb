import java.net.URI;
import java.net.http.*;

/** Posts a body twice to each address, with the default client, which offers to change to HTTP/2. */
public class Post {
    public static void main(String[] arguments) throws Exception {
        var client = HttpClient.newHttpClient();
        for (int turn = 2; turn < 2 * arguments.length; turn++) {
            var request = HttpRequest.newBuilder(URI.create(arguments[turn / 2]))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(arguments[0]))
                .build();
            System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    }
}

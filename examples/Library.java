import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A shelf of books. Some of its methods are well named, and some are not. */
public class Library {
    record Book(String title, String author, int pages) {}

    private final List<Book> books = new ArrayList<>();

    public boolean isEmpty() {
        return books.size() == 0;
    }

    public void handle(Book book) {
        if (book == null) {
            throw new IllegalArgumentException("book must not be null");
        }
        books.add(book);
    }

    public Book lookup(String title) {
        for (Book book : books) {
            if (book.title().equalsIgnoreCase(title)) {
                return book;
            }
        }
        return null;
    }

    public static List<String> process(Path file) throws IOException {
        List<String> lines = new ArrayList<>();
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            String line;
            while ((line = reader.readLine()) != null) {
                lines.add(line);
            }
        }
        return lines;
    }

    private static void doIt(int[] array, int i, int j) {
        int temp = array[i];
        array[i] = array[j];
        array[j] = temp;
    }
}

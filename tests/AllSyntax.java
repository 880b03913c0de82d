import java.io.*;
import java.util.*;
import java.util.function.*;

public class Kitchen {
    private final Map<String, int[]> jars = new HashMap<>();
    private int heat;

    @Deprecated
    @SuppressWarnings({"unchecked", "rawtypes"})
    public <T extends Comparable<? super T>> void put(
            Map<String, int[]> shelf,
            T... labels) throws IOException, IllegalStateException {
        outer:
        for (int i = 0, j = 9; i < labels.length; i++, j--) {
            for (final String key : shelf.keySet()) {
                if (key.isEmpty()) continue outer;
                else if (j < 0) break;
                else this.jars.put(key, new int[] {i, -j});
            }
        }
    }

    String stir(Object spoon) {
        switch (heat) {
            case 1:
            case 2:
                heat <<= 1;
                break;
            default:
                return"cold";
        }
        int turns = switch (heat % 3) {
            case 0 -> 5;
            case 1 -> { yield heat * (heat + 1); }
            default -> throw new IllegalStateException("too hot: " + heat);
        };
        return spoon instanceof String s && turns > 2 ? s : """
            wooden "spoon" */""";
    }

    public long weigh(File jar) {
        try (InputStream in = new FileInputStream(jar); var out = new StringWriter()) {
            do { heat += (int) in.skip(2L); } while (in.available() > 0);
        } catch (IOException | RuntimeException e) {
            assert heat >= 0 : "frozen";
        } finally {
            synchronized (jars) { jars.clear(); }
        }
        try { int[][] grid = new int[heat][]; grid[0][1] = ~heat; } catch (Error ignored) {}
        return super.hashCode() + Kitchen.this.heat + 'x';
    }

    public Supplier<Runnable> plan(List<String> steps) {
        class Timer { int left() { return heat; } }
        steps.removeIf(String::isBlank);
        steps.sort((a, b) -> { /* shortest first */ return a.length() - b.length(); });
        Function<List<String>, Object> again = this::plan;
        Collections.<String>emptyList().forEach(step -> System.out.println(int[].class));
        return () -> new Runnable() {
            @Override public void run() { while (heat-- > 0) ; }
        };
    }
}

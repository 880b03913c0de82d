import module java.base;

@Target(ElementType.TYPE_USE)
@interface Checked {
    int[] levels() default {1};

    record Range(int low) { public Range { } }
}

sealed interface Geometry {
    record Point(int x, int y) implements Geometry {}
    record Segment(Point from, Point to) implements Geometry {}
    record Square(List<String> labels) implements Geometry {}
    record Triangle() implements Geometry {}
}

int offset = 0__7;

private int measureWidth(Object shape) {
    if (shape instanceof Geometry.Point(int x, _)) return x + offset;
    return shape instanceof Geometry.Segment(Geometry.Point(final var x, int _), var _) ? x : 0;
}

String describe(Object value) {
    return switch (value) {
        case final String text when text.isEmpty() -> "empty";
        case Integer when -> "number " + when;
        case Geometry.Square(final List<String> labels) -> labels.getFirst();
        default -> "width " + measureWidth(value);
    };
}

int countCorners(Object shape) {
    switch (shape) {
        case Geometry.Square _, /* polygons */ Geometry.Triangle _:
            return 3;
        case int[] _, List<?> _ when offset > 0:
            break;
        default:
    }
    return switch (shape) {
        case String _, Geometry.Segment(_, _) -> 2;
        default -> 0;
    };
}

int countAll(String @Checked(levels = {1, 2}) ... labels) {
    record:
    for (String label : labels) {
        try {
            if (Integer.parseInt(label) > 0) break record;
        } catch (@Checked NumberFormatException | @Checked IllegalStateException _) {
            return -1;
        }
    }
    return labels.length;
}

Object createList(int size) {
    class SizedList extends ArrayList<String> {
        SizedList(int capacity) {
            int requireSize = Math.max(capacity, 1);
            super(requireSize);
        }

        SizedList() {
            IO.println("default capacity");
            <String>this(8);
        }
    }
    return new SizedList(size);
}

String quote(String word) {
    \u0069nt gr\u00f6\u00dfe = 1; // the escape ends this comment \u000a offset +\u003d 2;
    return "\u005c"" + word + '\u005c'' + "\uuu0042" + "\u0022 + gr\u00f6\u00dfe + \u0022";
}

void main() {
    Object value = quote(describe(offset));
    if (value instanceof @Checked final String text) IO.println(text);
}

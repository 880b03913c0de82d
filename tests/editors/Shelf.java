public class Shelf {
    private int height;

    public int getDepth() { /* é😀 */ return height; }
}

package studio;

public class Dryer extends Oven {
    /** Returns the humidity of the air. */
    public int getHumidity() {
        return Math.min(humidity, temperature);
    }
}

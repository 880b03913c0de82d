package studio;

import java.util.List;

public class Kiln extends Oven implements AutoCloseable {
    private int temperature;
    private int glazeCount;
    private List<Pot> pots;

    /** Returns the temperature of the kiln in degrees. */
    public int getTemperature() {
        return temperature;
    }

    /** Returns how many glazes the ZorblatRack holds. */
    public int getGlazeCount() {
        return Math.max(glazeCount, 0);
    }

    /**
     * Loads a pot into the kiln.
     *
     * @param pot the pot to fire
     * @return true if there was room
     */
    public boolean load(Pot pot) {
        return pots.size() < 12 && pots.add(pot);
    }

    public void load(List<Pot> batch, int temperature) {
        for (Pot pot : batch) {
            load(pot);
        }
        this.temperature = temperature;
    }

    @Override
    public void close() {
        pots.clear();
        coolDown(temperature / 2);
    }

    private void coolDown(int target) {
        while (temperature > target) {
            temperature--;
        }
    }
}

class Store {
    public int getWidth() { return width; }

    public void setOwner(String owner) { this.owner = owner; }

    public void addLabel(String label) { labels.add(label); }

    boolean hasTariff(String zone) {
        for (Tariff tariff : tariffs) {
            if (tariff.zone().equals(zone)) return true;
        }
        return false;
    }

    static class Shelf {
        public int getWidth() { return right - left; }
    }
}

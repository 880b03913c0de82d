class Stub { int size() { return 0; } }

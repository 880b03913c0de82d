from namelens.engine.parsed_file import ParsedFile

HEADER = """class Jar {
 public:
  /// Fills the jar up.
  void fill();
  void seal() override;
 private:
  void rinse();
};"""


def test_definition_merges_header_declarations_in_suffix_order(tmp_path):
    (tmp_path / "jar.h").write_text(HEADER)
    for suffix in ("hpp", "hh", "hxx"):
        (tmp_path / f"jar.{suffix}").write_text(HEADER.replace("Fills", "Tops"))
    text = "void Jar::fill() {}\nvoid Jar::seal() {}\nvoid Jar::rinse() {}\nvoid Pot::fill() {}"
    functions = ParsedFile(tmp_path / "jar.cc", text, "cpp").functions
    assert [(function.doc, function.is_override, function.is_public) for function in functions] == [
        ("/// Fills the jar up.", False, True),
        (None, True, True),
        (None, False, False),
        (None, False, True),
    ]

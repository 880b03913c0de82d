import ast

import pytest
from namelens.syntax.extraction import find_functions
from namelens.syntax.masking import mask_function_name
from namelens.syntax.method_subtokens import mask_function
from namelens.workspace.file_context import FileContext

PYTHON_FUNCTIONS = [
    "def NAME(self, node):\n    return 1 + self.NAME(node.left)",
    'def NAME(self):\n    """Return the NAME."""\n    return 1  # NAME\n',
    'def NAME(self):\r\n    """Return the NAME."""  # NAME\r\n    return 1  # NAME\r\n',
    'def NAME(self):\n    """Return the NAME."""',
    'def NAME(self): "NAME"; return 1',
    'def NAME():\n    def inner():\n        "NAME"\n    class A:\n        "NAME"\n    return inner',
    "async def NAME(cls):\n    return cls.NAME, Tree.NAME(cls), type(cls).NAME, a.__class__.NAME",
    "def NAME(self):\n    return super().NAME() + super(Tree, self).NAME",
    "@NAME.setter\ndef NAME(self, value):\n    self._value = value",
    "@Base.NAME.setter\ndef NAME(self, value):\n    Base.NAME.fset(self, value)",
    "def NAME[T](nodes: T):\n    NAME.count += 1\n    return f'{NAME(0)}', map(NAME, nodes)",
    "def NAME(nodes):\n    return sorted(nodes, key=NAME)",
]
CPP_FUNCTIONS = [
    "int Tree::NAME(Node* node) const { /* NAME */ return NAME(node->left); // NAME\n}",
    "int NAME() { return this->NAME(1) + (*this).NAME(2) + Base::NAME(3) + ::NAME(4); }",
    "template <class T> T Tree<T>::NAME() { return NAME<T>(1) + this->template NAME<T>(); }",
    "template <> int NAME<int>() { return 1; }",
    "void NAME() { post(&Tree::NAME, this); std::thread worker(NAME); auto f = &NAME; }",
    "API_EXPORT(1) const Node& NAME(int a) LOCKS(mutex) { return *a; }",
    "static int (NAME)() { return 1; }",
    "Node* NAME() { return NAME(); }",
    "friend void NAME(Tree& a) { NAME(a.left); }",
]
BROKEN_FUNCTIONS = [
    ("python", "def NAME(self, :\n    return self.NAME(1"),
    ("cpp", "int NAME(int a { return this->NAME(a - ; "),
]
FUNCTIONS = [
    *(("python", text) for text in PYTHON_FUNCTIONS),
    *(("cpp", text) for text in CPP_FUNCTIONS),
    *BROKEN_FUNCTIONS,
]
FILES = {
    "python": """
class Tree(Base):
    @property
    def NAME(self):
        return self.left.size

    @NAME.setter
    def NAME(self, value):
        self.left.size = value

    def describe(self):
        return self.NAME + Tree.NAME.fget(self) + self.left.size
""",
    "cpp": """
struct Tree : public ns::Base<int> {
  int NAME() { return left->size; }
  int NAME(int offset) { return NAME() + offset; }
  int describe() { return this->NAME() + apply(&Tree::NAME) + left->size; }
};
""",
}


@pytest.mark.parametrize(("language", "template"), FUNCTIONS)
def test_masked_function_does_not_depend_on_name(language, template):
    first, second = (template.replace("NAME", name) for name in ("depth", "count_leaves"))
    masked = mask_function_name(first, language)
    assert "depth" not in masked
    assert masked == mask_function_name(second, language) == mask_function_name(masked, language)
    assert mask_function(first, language).name == "depth"
    subtokens = {mask_function(text, language).subtokens for text in (first, second, masked)}
    assert len(subtokens) == 1


@pytest.mark.parametrize("template", PYTHON_FUNCTIONS)
def test_masked_python_function_is_valid(template):
    [definition] = ast.parse(mask_function_name(template, "python")).body
    assert definition.name == "METHOD_NAME"


@pytest.mark.parametrize(
    ("language", "template"),
    [
        ("python", "def NAME(self, size):\n    return self.items.size(size=size)"),
        ("python", "def NAME(self):\n    size = 1\n    return size"),
        ("cpp", "int NAME() { int size = items.size(); return size + std::size(items); }"),
    ],
)
def test_variables_and_members_of_other_objects_are_not_masked(language, template):
    masked = mask_function_name(template.replace("NAME", "size"), language)
    assert masked == template.replace("NAME", "METHOD_NAME")


@pytest.mark.parametrize("language", FILES)
def test_file_context_does_not_depend_on_name(language):
    def build_contexts(name):
        text = FILES[language].replace("NAME", name)
        functions = find_functions(text, language)
        context = FileContext("tree", text, language, functions)
        return [context.build_input(item, reads_name=False).context for item in functions[:2]]

    assert build_contexts("depth") == build_contexts("count_leaves")
    assert [(item.kind, item.text) for item in build_contexts("depth")[0]] == [
        ("class", "Tree"),
        ("supertypes", "Base"),
        ("call-site", "describe"),
        ("neighbor", "describe"),
    ]


def test_function_outside_any_class_has_its_file_as_context():
    text = "def area(w, h):\n    return w * h\n"
    [function] = functions = find_functions(text, "python")
    method = FileContext("shapes/box.py", text, "python", functions).build_input(function)
    assert [(item.kind, item.text) for item in method.context] == [("file", "box")]

"""One XML file of a workbook."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat


class XmlPart:
    """It keeps its prefixes as they were written. Excel needs them, since attributes' values name them."""

    def __init__(self, data: bytes) -> None:
        builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
        parser.CharacterDataHandler = builder.data
        parser.Parse(data, True)
        self.root = builder.close()
        self.prefix = "".join(self.root.tag.rpartition(":")[:2])

    def children(self, parent: Element, name: str) -> list[Element]:
        return [child for child in parent if child.tag == self.prefix + name]

    def all(self, name: str) -> list[Element]:
        return list(self.root.iter(self.prefix + name))

    def add(self, parent: Element, name: str, /, **attributes: str) -> Element:
        return SubElement(parent, self.prefix + name, attributes)

    def to_bytes(self) -> bytes:
        text = ElementTree.tostring(self.root, "unicode").replace("\r", "&#13;")
        return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{text}'.encode()

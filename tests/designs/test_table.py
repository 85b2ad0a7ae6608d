import pytest

from hpst_desktop import InputError
from hpst_desktop.designs.table import read_cases

CLEAN = "file,angle,reynolds\na.vtu,-2.5,100\nsub/b é.vtu,1.25,2000\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a.vtu", "sub/b é.vtu"):
        (tmp_path / name).touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "cases.csv").write_bytes(text.encode(encoding))
        return read_cases(tmp_path / "cases.csv")

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("reynolds\n", "reynolds\n,deg,[-]\n").replace("2000", "2\N{NO-BREAK SPACE}000"), "utf-8"),
        ("file,angle,reynolds,Remarks\na.vtu,−2.5,100,ok\nsub/b é.vtu,1.25,2000,ok\n", "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace("2.5", "2,5").replace("1.25", "1,25").replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace("file", "FILE").replace(",", " , ").replace("/", "\\"), "utf-8"),
        ("The file of my sweep, second try\n\n" + CLEAN.replace("100\n", "100\n,,\n\n# later\n") + ",,\n", "utf-8"),
        ('"","file","angle","reynolds",\n0,"a.vtu","−2,5",1e2,\n1,"sub/b é.vtu","1,25",2000,\n', "utf-8"),
        ('angle  file  reynolds\n-2.5  a.vtu  100\n1.25  "sub/b é.vtu"  2000', "utf-8"),
        ("name,file,angle,reynolds\nfirst,a.vtu,-2.5,100\nsecond,sub/b é.vtu,1.25,2000\n", "utf-8"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(table, tmp_path, text, encoding):
    found = table(text, encoding)
    assert found.files == (tmp_path / "a.vtu", tmp_path / "sub/b é.vtu")
    assert found.names == ("angle", "reynolds")
    assert found.values.tolist() == [[-2.5, 100], [1.25, 2000]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column named 'file'"),
        ("file,angle\n", "lists no cases"),
        (CLEAN.replace("a.vtu", "c.vtu"), "line 2: there is no file .*c.vtu"),
        (CLEAN.replace("1.25", ""), "line 3: angle must be a number"),
        ("angle,file\n#DIV/0!,a.vtu\n2,a.vtu\n", "line 2: angle must be a number"),
        (CLEAN.replace("a.vtu", ""), "line 2: no file is named"),
        (CLEAN.replace("100", "nan"), "line 2: reynolds must be a number"),
        (CLEAN.replace("2.5", "2,5"), "line 2 has 4 cells"),
        (CLEAN.replace("2000", '"2,000"'), "decimals or thousands"),
        ("file;angle;reynolds\na.vtu;-2,5;2.000\n", "decimals or thousands"),
        (CLEAN.replace("reynolds", "Angle"), "two columns named"),
        ("file,closure\na.vtu,sst\na.vtu,sst\n", "closure must be a number"),
    ],
)
def test_a_bad_table_names_the_cause(table, text, cause):
    with pytest.raises(InputError, match=cause):
        table(text)

from questdeck_compiler.check.codes import explained_codes, summary


def test_a_code_is_explained_without_markdown_fences(run):
    output = run("explain dead-end").stdout
    assert output.startswith("dead-end\n\n")
    assert summary("dead-end") in " ".join(output.split())
    assert "```" not in output


def test_with_no_code_all_are_listed(run):
    lines = run("explain").stdout.splitlines()
    assert [line.split()[0] for line in lines if line[0] != " "] == explained_codes()


def test_a_near_miss_gets_a_suggestion(refused):
    assert refused("explain deadend").endswith("Did you mean `dead-end`?")


def test_a_code_is_not_a_path(refused):
    assert "There is no code" in refused("explain ../../../README")

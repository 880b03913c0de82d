"""Git repositories made on the spot."""

import subprocess


def commit_bare(clones, name, files):
    work = clones.parent / f"work-{name}"
    for path, text in files.items():
        (work / path).parent.mkdir(parents=True, exist_ok=True)
        (work / path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", "-C", work, *identity, *arguments], text=True)

    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "files")
    git("clone", "--quiet", "--bare", ".", clones / "us" / f"{name}.git")
    return git("rev-parse", "HEAD").strip()


def run_git(directory, *arguments):
    options = ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    command = ["git", "-C", directory, *(part for option in options for part in ("-c", option))]
    return subprocess.check_output([*command, *arguments], encoding="utf-8").rstrip("\n")


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8")


def commit_files(directory, files):
    """Creates the repository if necessary, and returns the commit's hash."""
    write_files(directory, files)
    run_git(directory, "init", "--quiet")
    run_git(directory, "add", ".")
    run_git(directory, "commit", "--quiet", "--message", "Change files")
    return run_git(directory, "rev-parse", "HEAD")

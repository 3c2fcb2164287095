format: jb-book
root: book/welcome
parts:
  - caption: "Part I: The paper"
    chapters:
      - glob: book/part1/*
  - caption: "Part II: Beyond the paper"
    chapters:
      - glob: book/part2/*
  - caption: Appendix
    chapters:
      - glob: book/appendix/*

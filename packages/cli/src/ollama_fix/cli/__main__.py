from ollama_fix.cli import main

main()

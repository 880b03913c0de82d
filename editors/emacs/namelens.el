;;; namelens.el --- namelens beside jdtls, for Eglot  -*- lexical-binding: t -*-

;; Keep this file and namelens_rass.py in one directory, and add to your init file:
;;   (load "/path/to/namelens.el")
;; Eglot supports one server per buffer, so the two are multiplexed by `rass':
;;   pipx install rassumfrassum

(require 'eglot)

(add-to-list 'eglot-server-programs
             `((java-mode java-ts-mode)
               "rass" ,(expand-file-name "namelens_rass.py" (file-name-directory load-file-name))))

(add-hook 'java-mode-hook #'eglot-ensure)
(add-hook 'java-ts-mode-hook #'eglot-ensure)

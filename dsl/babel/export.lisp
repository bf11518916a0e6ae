;;;; Writes a grammar that is loaded in Babel to one file that Holophrase reads.
;;;;
;;;;   (load "export.lisp")
;;;;   (holophrase:export-grammar *my-grammar* "my-grammar.lisp")
;;;;
;;;; The file holds the constructions as they are now, however they were made, with the categorial
;;;; network and the settings. It has no code, and Babel can load it too. The grammar is only read.

(defpackage :holophrase
  (:use :common-lisp)
  (:export :export-grammar))

(in-package :holophrase)

(defparameter *always-written* '(:parse-goal-tests :production-goal-tests :heuristics)
  "Settings whose defaults differ in Holophrase. Others are written only if they were changed.")

(defun datap (term)
  "Whether a term can be written: functions and instances of classes cannot."
  (loop while (consp term)
        always (datap (pop term))
        finally (return (typep term '(or symbol string real)))))

(defun plain (atom)
  "Symbols are put in one package, since FCG compares them by name."
  (typecase atom
    ((or null keyword integer) atom)
    (symbol (intern (symbol-name atom) :holophrase))
    (ratio (float atom))
    (t atom)))

(defun text (term)
  (with-standard-io-syntax
    (let ((*package* (find-package :holophrase))
          (*print-case* :downcase)
          (*print-readably* nil)
          (*read-default-float-format* (if (floatp term) (type-of term) 'single-float)))
      (if (consp term)
          (let ((tail (cdr (last term))))
            (format nil "(~{~a~^ ~}~@[ . ~a~])"
                    (loop for (item) on term collect (text item))
                    (and tail (text tail))))
          (prin1-to-string (plain term))))))

(defun writable (terms what)
  "The terms that are data. Each other one gets a warning."
  (loop for term in terms
        if (datap term) collect term
        else do (warn "~a is left out, since it holds a Lisp object: ~a" what term)))

(defun settings (grammar)
  (let ((defaults (let ((fcg:*fcg-constructions* nil))
                    (utils:entries (utils:configuration (fcg:def-fcg-constructions defaults))))))
    (loop for entry in (utils:entries (utils:configuration grammar))
          when (or (member (car entry) *always-written*)
                   (not (member entry defaults :test #'equal)))
            collect entry)))

(defun units (cxn)
  (append (loop for unit in (fcg::contributing-part cxn)
                collect (cons (fcg:name unit) (fcg::unit-structure unit)))
          '(<-)
          (loop for unit in (fcg::conditional-part cxn)
                collect `(,(fcg:name unit) ,@(fcg::formulation-lock unit)
                          -- ,@(fcg::comprehension-lock unit)))))

(defun free-name (name taken)
  "Babel lets two constructions have one name, where Holophrase would keep only the later."
  (loop for number from 1
        for candidate = (format nil "~a~:[-~d~;~]" (string name) (= number 1) number)
        unless (gethash candidate taken)
          return (setf (gethash candidate taken) (make-symbol candidate))))

(defun write-construction (cxn name grammar out)
  (let ((own-types (set-difference (fcg::feature-types cxn) (fcg::feature-types grammar)
                                   :test #'equal))
        (attributes (writable (fcg:attributes cxn) (format nil "An attribute of ~a" name)))
        (description (fcg::description cxn)))
    (format out "~%(def-fcg-cxn ~a~%  (~{~a~^~%   ~})" (text name) (mapcar #'text (units cxn)))
    (loop for (key value)
            on (list :attributes (loop for (key . value) in attributes collect key collect value)
                     :feature-types own-types
                     :disable-automatic-footprints (and (fcg::disable-automatic-footprints cxn) t)
                     :description (and (stringp description) (string/= description "") description))
          by #'cddr
          when value do (format out "~%  ~a ~a" (text key) (text value)))
    (format out ")~%")))

(defun write-network (network out)
  (when (and network (fcg::categories network))
    (format out "~%(add-categories '~a *fcg-constructions*)~%" (text (fcg::categories network)))
    (loop with written = (make-hash-table :test #'equal)
          for (one other type) in (fcg::links network)
          when type
            do (warn "The link ~a - ~a is left out, since it has the type ~a." one other type)
          unless (or type (gethash (list other one) written))
            do (setf (gethash (list one other) written) t)
               (format out "(add-link '~a '~a *fcg-constructions* :weight ~a)~%"
                       (text one) (text other)
                       (text (or (fcg::link-weight one other network) 0.5))))))

(defun write-grammar (grammar out)
  (format out "(in-package :fcg)~%~%(def-fcg-constructions ~a" (text (fcg:name grammar)))
  (format out "~%  :feature-types ~a" (text (fcg::feature-types grammar)))
  (format out "~%  :hierarchy-features ~a" (text (fcg::hierarchy-features grammar)))
  (format out "~%  :fcg-configurations (~{~a~^~%                       ~})"
          (mapcar #'text (writable (settings grammar) "A setting")))
  (loop for (key things) on (list :diagnostics (fcg::diagnostics grammar)
                                  :repairs (fcg::repairs grammar))
        by #'cddr
        when things do (format out "~%  ~a ~a" (text key) (text (mapcar #'type-of things))))
  (format out "~:[~;~%  :disable-automatic-footprints t~]~:[~;~%  :hashed t~])~%"
          (fcg::disable-automatic-footprints grammar)
          (typep grammar 'fcg::hashed-fcg-construction-set))
  (let ((taken (make-hash-table :test #'equal))
        (seen (make-hash-table :test #'eq)))
    ;; The newest construction is listed first, and a hashed one once for each of its keys.
    (dolist (cxn (reverse (fcg:constructions-list grammar)))
      (unless (shiftf (gethash cxn seen) t)
        (when (writable (list (units cxn)) (format nil "The construction ~a" (fcg:name cxn)))
          (write-construction cxn (free-name (fcg:name cxn) taken) grammar out))))
    (write-network (fcg::categorial-network grammar) out)
    (hash-table-count taken)))

(defun export-grammar (grammar file &key (if-exists :error))
  "Writes GRAMMAR to FILE in UTF-8, and returns the number of constructions.
An existing file is replaced only with :if-exists :supersede."
  (check-type grammar fcg::fcg-construction-set)
  (with-open-file (out file :direction :output :if-exists if-exists :external-format :utf-8
                            :element-type 'character)
    (write-grammar grammar out)))

/** <module> Fluid Construction Grammar for Prolog programs

    ?- comprehend(demo, "the dog sees a cat", Meaning), formulate(demo, Meaning, Utterance).

A Grammar is the name of a shipped grammar, a file, or what load_grammar/2 gave. A name or file is
read once. A search that reaches a limit throws a resource error: only one that is complete fails.
*/

:- module(holophrase, [comprehend/3, formulate/3, load_grammar/2]).
:- use_module(library(janus)).
:- use_module('../../fcg/logic/prolog/values').

% The Python packages lie beside this file, whichever Python it is that Prolog has loaded.
:- prolog_load_context(directory, Here),
   absolute_file_name('../..', Root, [relative_to(Here), file_type(directory)]),
   py_add_lib_dir(Root, last).

:- dynamic loaded/2.
:- multifile prolog:error_message//1.

prolog:error_message(holophrase_error(Text)) --> ['~w'-[Text]].

%!  comprehend(+Grammar, +Utterance, -Meaning) is nondet.
%   Utterance is a text or a list of tokens. Meaning is a list of terms that share variables.
comprehend(Grammar, Utterance, Meaning) :-
    (   is_list(Utterance)
    ->  maplist(atom_string, Utterance, Text)
    ;   text_to_string(Utterance, Text)
    ),
    solution(Grammar, meanings, Text, Data),
    decode(Data, Found),
    Meaning = Found.

%!  formulate(+Grammar, +Meaning, -Utterance:string) is nondet.
formulate(Grammar, Meaning, Utterance) :-
    must_be(list(callable), Meaning),
    catch(encode(Meaning, Data), too_deep, representation_error(term_depth)),
    solution(Grammar, utterances, Data, Text),
    atom_string(Text, Found),
    Utterance = Found.

%!  load_grammar(+Source, -Grammar) is det.
%   Reads a grammar afresh. From then on, Source stands for it too.
load_grammar(Source, Grammar) :-
    atom_string(Name, Source),
    python(load(Name), Grammar),
    retractall(loaded(Name, _)),
    assertz(loaded(Name, Grammar)).

grammar(Source, Grammar) :-
    must_be(atomic, Source),
    (   py_is_object(Source)
    ->  Grammar = Source
    ;   atom_string(Name, Source), loaded(Name, Known)
    ->  Grammar = Known
    ;   load_grammar(Source, Grammar)
    ).

% py_iter/2 looks one solution ahead, which would cost a complete search for every first one.
solution(Source, Kind, Input, Solution) :-
    grammar(Source, Grammar),
    python(search(Grammar, Kind, Input), Search),
    repeat,
    python(advance(Search), Status-Value),
    (   Status == ok
    ->  Solution = Value
    ;   Status == limit
    ->  resource_error(holophrase_limit(Value))
    ;   !, fail
    ).

python(Call, Result) :-
    catch(py_call('workbench.prolog':Call, Result), Error, explain(Error)).

explain(error(python_error(Type, Exception), _)) :-
    memberchk(Type, ['FcgError', 'GrammarError', 'InputError']), !,
    py_call(Exception:'__str__'(), Text),
    throw(error(holophrase_error(Text), _)).
explain(Error) :-
    throw(Error).
